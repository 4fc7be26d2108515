"""What zip and tar files share. The names of members are only ever keys: nothing is unpacked by name."""

import io
import posixpath
import zlib
from collections.abc import Callable

from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.sources.archive import Member, Table
from pincheck.sources.kinds import PYTHON

DAMAGE = (zlib.error, EOFError, ValueError, NotImplementedError, OverflowError, RecursionError)
_BATCH_SIZE = limits.MIB // 4
_GAP = limits.MIB // 32


class Reader(io.RawIOBase):
    """Ranges as the file that zipfile and tarfile want."""

    def __init__(self, source: Callable[[int, int], bytes], size: int, name: str) -> None:
        self._source, self._size, self._name, self._at = source, size, name, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError("before the start of the file")
        self._at = at
        return at

    def read(self, size: int = -1) -> bytes:
        start, end = self._at, self._size if size < 0 else min(self._at + size, self._size)
        limits.check_size(f"the table of contents of {self._name}", end - start, limits.PAGE_SIZE)
        self._at = max(start, end)
        return self._source(start, end) if start < end else b""

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def inner_path(name: str, archive: str) -> str:
    """Empty for a folder, and for a name that leaves the archive."""
    if "\\" in name or "./" in name or "//" in name or not name.isascii():
        name = name.encode("utf-8", "replace").decode().replace("\\", "/")
        name = "" if name.endswith("/") else posixpath.normpath(name)
    if len(name) > limits.NESTING_DEPTH:
        limits.check_depth(f"a member of {archive}", name.count("/"))
    return "" if name.startswith(("/", "../")) or name.endswith("/") or name in (".", "..") else name


def without_top_folder(members: dict[str, Member]) -> dict[str, Member]:
    """Archives made on macOS carry resource forks beside their one folder."""
    members = {path: each for path, each in members.items() if not path.startswith(("._", "__MACOSX/"))}
    tops = {path.partition("/")[0] for path in members}
    top = next(iter(tops), "")
    if len(tops) != 1 or top in members or (top.isidentifier() and f"{top}/__init__.py" in members):
        return members
    return {path.partition("/")[2]: each for path, each in members.items()}


def batched(members: dict[str, Member]) -> Table:
    """A batch of Python files takes in the small files between them, and stops at a long run of anything else."""
    batches: list[tuple[int, int]] = []
    python_end = -1
    for path, member in sorted(members.items(), key=lambda item: item[1].start):
        start = batches[-1][0] if batches else -_BATCH_SIZE - 1
        is_python = path.endswith(PYTHON)
        if python_end >= start:
            joins = is_python or member.end - python_end <= _GAP
        else:
            joins = not is_python or member.start - start <= _GAP
        if joins and member.end - start <= _BATCH_SIZE:
            batches[-1] = start, max(member.end, batches[-1][1])
        else:
            batches.append((member.start, member.end))
        member.batch = len(batches) - 1
        python_end = member.end if is_python else python_end
    return Table(members, batches)


def damaged(name: str, error: Exception) -> NoVerdictError:
    cause = str(error).partition("\n")[0].rstrip(":")
    return NoVerdictError(f"cannot read {name} as an archive: {cause}. Check the address, and that the disk has room.")
