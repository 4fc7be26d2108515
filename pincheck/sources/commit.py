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
    def __init__(self, repository: Objects, sha: str, prefix: str = "") -> None:
        self.repository = repository
        self.sha = repository.resolve(sha) if isinstance(repository, Repository) and not is_full_hash(sha) else sha
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._root = ""
        self._listing: tuple[list[str], dict[str, str]] | None = None

    @property
    def key(self) -> str:
        return f"commit:{self.sha}:{self._prefix}"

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
            raise NoVerdictError(f"commit {self.sha[:7]} has no file {self._prefix}{path}. Check the path.")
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

    def _blob(self, path: str) -> str:
        """A link counts as the file that it leads to, if that is in the commit."""
        path = self._prefix + path
        for _ in range(_LINK_HOPS):
            mode, object_id = self._entry(path)
            if mode != LINK:
                return "" if mode in (FOLDER, SUBMODULE) else object_id
            target = to_text(self.repository.read(object_id, path))
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
        return ""

    def _list(self) -> tuple[list[str], dict[str, str]]:
        if self._listing is None:
            mode, folder = self._entry(self._prefix.rstrip("/"))
            files, others = self._walk(folder, "") if mode == FOLDER else ([], [])
            entries = {path: self._entry(self._prefix + path) for path in others}
            links = {path: blob for path, (mode, blob) in entries.items() if mode == LINK}
            if links:
                self.repository.prefetch(links.values())
            submodules = {path: sha for path, (mode, sha) in entries.items() if mode == SUBMODULE}
            self._listing = files + [path for path in links if self._blob(path)], submodules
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
