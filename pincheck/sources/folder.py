"""The working files of a folder. Each is read once, so that a tree stays as it was first seen."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from pincheck.git.index import WorkingFiles, working_files
from pincheck.git.objects import blob_id
from pincheck.git.repository import is_inside_repository
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.stamp import is_settled, stamp
from pincheck.model.text import decode
from pincheck.sources import stamps
from pincheck.sources.kinds import PYTHON

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_NEVER_SOURCE = {".git", ".hg", ".svn", ".tox", ".nox", ".pixi", "__pycache__", "__pypackages__", "node_modules"}
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class FolderTree:
    key = None

    def __init__(self, root: Path, exclude: Iterable[str] = ()) -> None:
        """`exclude` holds patterns as `.gitignore` writes them."""
        self.root = root.resolve()
        self._above = f"{self.root}{os.sep}"
        self._exclude = tuple(exclude)
        self._listing: tuple[Collection[str], dict[str, str]] | None = None
        self._contents: dict[str, bytes] = {}
        self._digests: dict[str, str] = {}
        self._stamps: dict[str, str] = {}
        self._has_recalled = False
        self._opened_ns = time.time_ns()
        self._is_inside: Callable[[str], bool] = cache(self._leads_inside)

    def paths(self) -> Collection[str]:
        return self._list()[0]

    def read(self, path: str) -> bytes:
        if path not in self._contents:
            if not self._is_file(path):
                raise NoVerdictError(f"{path} is not a file inside {self.root}. Check the path.")
            try:
                with open(self._above + path, "rb", buffering=0) as file:
                    limits.check_size(path, os.fstat(file.fileno()).st_size, limits.FILE_SIZE)
                    data = file.readall()
                    is_as_listed = stamp(os.fstat(file.fileno())) == self._stamps.get(path)
            except OSError as error:
                raise _unreadable(path, error) from None
            if not is_as_listed:
                self._stamps[path] = ""
                if path in self._digests and self._digests[path] != blob_id(data):
                    raise NoVerdictError(f"{path} changed while it was being checked. Run again.")
            self._contents.setdefault(path, data)
        return self._contents[path]

    def digest(self, path: str) -> str:
        if not self._has_recalled and path.endswith(PYTHON):
            self._recall()
        if path not in self._digests:
            self._digests[path] = blob_id(self.read(path))
        return self._digests[path]

    def _recall(self) -> None:
        """Whoever wants one Python file's digest wants them all, so only those that have changed are read."""
        paths = [path for path in self.paths() if path.endswith(PYTHON)]
        known, self._has_recalled = stamps.load(self.root), True
        current = {}
        for path in paths:
            if path not in self._contents and (digest := known.get(self._stamps.get(path, ""))):
                self._digests[path] = digest
            with suppress(NoVerdictError):  # It is an error only when that file is asked for.
                digest = self.digest(path)
                if is_settled(listed := self._stamps.get(path, ""), self._opened_ns):
                    current[listed] = digest
        if current.keys() - known.keys():
            stamps.store(self.root, current)

    def prefetch(self, paths: Iterable[str]) -> None:
        """The files are here already."""

    def submodules(self) -> dict[str, str]:
        return self._list()[1]

    def _list(self) -> tuple[Collection[str], dict[str, str]]:
        if self._listing is None:
            known = working_files(self.root) if is_inside_repository(self.root) else WorkingFiles([], [], set(), {})
            is_foreign = cache(self._is_foreign)
            paths = known.tracked + [path for path in known.untracked if not _any_folder_of(path, is_foreign)]
            if environments := tuple(path[:-10] for path in paths if path.endswith("/pyvenv.cfg")):
                paths = [path for path in paths if not path.startswith(environments)]
            excluded = _patterns(self._exclude, "the exclude setting").match_file if self._exclude else None
            # A repository above may ignore this whole folder, as one in a home directory does.
            paths = paths or list(self._walk("", [], excluded))
            # Git has looked at these, and a read looks again. Python files are looked at now, for their stamps.
            plain = {path for path in known.tracked if not path.endswith(PYTHON)} - known.doubtful
            wanted = [p for p in paths if not (excluded and excluded(p)) and (p in plain or self._is_file(p))]
            self._listing = dict.fromkeys(sorted(wanted)).keys(), known.submodules
        return self._listing

    def _is_foreign(self, folder: str) -> bool:
        if folder.rpartition("/")[2] in _NEVER_SOURCE:
            return True
        return any(os.path.exists(os.path.join(self.root, folder, mark)) for mark in _ENVIRONMENT_MARKS)

    def _is_file(self, path: str) -> bool:
        full_path = self._above + path
        try:
            status = os.lstat(full_path)
        except PermissionError:
            return True  # Reading it gives the error, so that it is not passed over in silence.
        except (OSError, ValueError):
            return False
        if stat.S_ISLNK(status.st_mode) or "\\" in path:
            return self._is_inside(path) and os.path.isfile(full_path)
        if path.endswith(PYTHON):
            self._stamps.setdefault(path, stamp(status))
        return stat.S_ISREG(status.st_mode) and self._is_inside(path.rpartition("/")[0])

    def _leads_inside(self, path: str) -> bool:
        above, _, name = path.rpartition("/")
        full_path = self._above + path
        if os.name == "posix" and name != ".." and not os.path.islink(full_path):
            return not path or self._is_inside(above)
        return Path(os.path.realpath(full_path)).is_relative_to(self.root)

    def _walk(
        self, above: str, ignores: "list[tuple[str, GitIgnoreSpec]]", excluded: Callable[[str], bool] | None
    ) -> Iterator[str]:
        limits.check_depth(above, above.count("/"))
        if self._is_file(name := f"{above}.gitignore"):
            ignores = [(above, _patterns(decode(self.read(name)).splitlines())), *ignores]
        try:
            entries = list(os.scandir(self.root / above))
        except OSError as error:
            raise _unreadable(above or str(self.root), error) from None
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            path = above + entry.name + "/" * is_folder
            verdicts = (patterns.check_file(path[len(base) :]).include for base, patterns in ignores)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if not is_folder:
                yield path
            elif not self._is_foreign(path[:-1]) and not (excluded and excluded(path)):
                yield from self._walk(path, ignores, excluded)


def _any_folder_of(path: str, test: Callable[[str], bool]) -> bool:
    while path := path.rpartition("/")[0]:
        if test(path):
            return True
    return False


def _patterns(lines: Sequence[str], setting: str = "") -> "GitIgnoreSpec":
    """Git passes over a pattern that makes no sense. In a setting of ours, that is an error."""
    from pathspec import GitIgnoreSpec

    sound = []
    for line in lines:
        try:
            GitIgnoreSpec.from_lines([line])
            sound.append(line)
        except ValueError:
            if setting:
                raise NoVerdictError(f"{line!r} in {setting} is no pattern. Write it as in .gitignore.") from None
    return GitIgnoreSpec.from_lines(sound)


def _unreadable(path: str, error: OSError) -> NoVerdictError:
    return NoVerdictError(f"cannot read {path}: {error.strerror}. Make it readable, or exclude it.")
