"""The files of a git commit. Folders are read only as far as a question needs."""

import posixpath
from collections.abc import Collection, Iterable, Iterator

from pincheck.git.command import is_full_hash, to_text
from pincheck.git.objects import FOLDER, LINK, SUBMODULE, Objects
from pincheck.git.repository import Repository
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.sources.kinds import PYTHON, SOURCE

_ABSENT = ("", "")
_LINK_HOPS = 8
_READ_AHEAD = 3000


class CommitTree:
    def __init__(self, repository: Objects, sha: str, prefix: str = "", *, folder_links: bool = False) -> None:
        """With `folder_links`, a link to a folder counts as a copy of it, as it does when a package is built."""
        self.repository = repository
        self.sha = repository.resolve(sha) if isinstance(repository, Repository) and not is_full_hash(sha) else sha
        self.prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._folder_links = folder_links
        self._root = ""
        self._listing: tuple[list[str], dict[str, str]] | None = None

    @property
    def key(self) -> str:
        return f"commit:{self.sha}:{self.prefix}{':linked' * self._folder_links}"

    def paths(self) -> Collection[str]:
        return self

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and bool(self._blob(path))

    def __iter__(self) -> Iterator[str]:
        return iter(self._list()[0])

    def __len__(self) -> int:
        return len(self._list()[0])

    def __bool__(self) -> bool:
        return True

    def read(self, path: str) -> bytes:
        return self.repository.read(self.digest(path), f"{path} at {self.sha[:7]}", lambda: self._nearby(path))

    def digest(self, path: str) -> str:
        if not (blob := self._blob(path)):
            raise NoVerdictError(f"commit {self.sha[:7]} has no file {self.prefix}{path}. Check the path.")
        return blob

    def prefetch(self, paths: Iterable[str]) -> None:
        self.repository.prefetch(filter(None, map(self._blob, paths)))

    def submodules(self) -> dict[str, str]:
        return self._list()[1]

    def _entry(self, full_path: str) -> tuple[str, str]:
        self._root = self._root or self.repository.root_folder(self.sha)
        entry = FOLDER, self._root
        for name in full_path.split("/") if full_path else ():
            entry = self.repository.entries(entry[1]).get(name, _ABSENT) if entry[0] == FOLDER else _ABSENT
        return entry

    def _followed(self, full_path: str) -> tuple[str, str, str]:
        """The mode, object and true path of what a path leads to, if that is in the commit."""
        for _ in range(_LINK_HOPS):
            link, (mode, object_id) = full_path, self._entry(full_path)
            while not mode and self._folder_links and "/" in link:
                link = link.rpartition("/")[0]
                mode, object_id = self._entry(link)
            if mode != LINK:
                return (mode, object_id, link) if link == full_path else ("", "", "")
            target = posixpath.join(posixpath.dirname(link), to_text(self.repository.read(object_id, link)))
            full_path = posixpath.normpath(target + full_path[len(link) :])
        return "", "", ""

    def _blob(self, path: str) -> str:
        mode, object_id, _ = self._followed(self.prefix + path)
        return "" if mode in (FOLDER, SUBMODULE) else object_id

    def _behind(self, link: str) -> list[str]:
        """The files that a link stands for. Links inside a linked folder are not listed, so no loop can form."""
        mode, object_id, target = self._followed(self.prefix + link)
        if mode != FOLDER:
            return [link] if self._blob(link) else []
        is_loop = (self.prefix + link).startswith(f"{target}/")
        return self._walk(object_id, f"{link}/")[0] if self._folder_links and not is_loop else []

    def _list(self) -> tuple[list[str], dict[str, str]]:
        if self._listing is None:
            mode, folder = self._entry(self.prefix.rstrip("/"))
            files, others = self._walk(folder, "") if mode == FOLDER else ([], [])
            entries = {path: self._entry(self.prefix + path) for path in others}
            links = {path: blob for path, (mode, blob) in entries.items() if mode == LINK}
            if links:
                self.repository.prefetch(links.values())
            submodules = {path: sha for path, (mode, sha) in entries.items() if mode == SUBMODULE}
            files = list(files)
            for link in links:
                files += self._behind(link)
                limits.check_count(f"commit {self.sha[:7]}", len(files))
            self._listing = files, submodules
        return self._listing

    def _walk(self, folder: str, above: str) -> tuple[list[str], list[str]]:
        """The plain files below a folder, and its links and submodules."""
        if listing := self.repository.listings.get((folder, above)):
            return listing
        limits.check_depth(f"a folder of commit {self.sha[:7]}", above.count("/"))
        files: list[str] = []
        others: list[str] = []
        for name, (mode, object_id) in self.repository.entries(folder).items():
            if mode == FOLDER:
                inner_files, inner_others = self._walk(object_id, f"{above}{name}/")
                files += inner_files
                others += inner_others
                limits.check_count(f"commit {self.sha[:7]}", len(files) + len(others))
            else:
                (others if mode in (LINK, SUBMODULE) else files).append(above + name)
        if above:
            self.repository.listings[folder, above] = files, others
        return files, others

    def _nearby(self, path: str) -> Iterator[str]:
        """A fetch costs far more than a file, so it brings all source, or in a large repository the closest."""
        likely = [each for each in self if each.endswith(SOURCE)]
        if len(likely) > _READ_AHEAD:
            is_python = path.endswith(PYTHON)
            likely = [each for each in likely if each.endswith(PYTHON) == is_python]
            likely.sort(key=lambda each: -len(posixpath.commonprefix([each, path])))
        return map(self._blob, likely[:_READ_AHEAD])
