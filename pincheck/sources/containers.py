"""The members of a zip or tar file. Their names are only ever keys: nothing is unpacked by name."""

import csv
import io
import lzma
import posixpath
import re
import tarfile
import zipfile
import zlib

from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.net.download import Content, Download, mapped, spool
from pincheck.sources.archive import Container, Member, Table, record_hash, unpack
from pincheck.sources.kinds import PYTHON

_BATCH_SIZE = limits.MIB // 4
_GAP = limits.MIB // 32
_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError, NotImplementedError,
    OverflowError, RecursionError, csv.Error,
)  # fmt: skip
_INSTALLED_AT_TOP = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")


def open_container(download: Download) -> Container:
    """A wheel or zip is known by its name, and may then be read in parts. Anything else is known by its content."""
    is_zip = download.name.lower().endswith((".whl", ".zip")) or download.whole()[:4] == b"PK\3\4"
    return Zip(download) if is_zip else Tar(download)


class Zip:
    def __init__(self, download: Download) -> None:
        self._download = download
        self._tail: tuple[int, bytes] | None = None

    @property
    def is_whole(self) -> bool:
        return self._download.is_whole

    def read(self, start: int, end: int) -> bytes:
        if self._tail is None or end <= self._tail[0]:
            return self._download.read(start, end)
        at, tail = self._tail
        return (self._download.read(start, at) if start < at else b"") + tail[max(start - at, 0) : end - at]

    def table(self) -> Table:
        name, size = self._download.name, self._download.size()
        if not self.is_whole:  # The table of contents and the metadata are at the end.
            at = size - min(max(size // 48, limits.MIB // 8), limits.MIB)
            self._tail = at, self._download.read(at, size)
        try:
            with zipfile.ZipFile(_Reader(self, size, name)) as archive:
                entries = sorted(archive.filelist, key=lambda entry: entry.header_offset)
                ends = [*(entry.header_offset for entry in entries[1:]), archive.start_dir]
            limits.check_count(name, len(entries))
            members = {
                path: Member(entry.header_offset, end, entry.file_size, entry.compress_type, entry.CRC)
                for entry, end in zip(entries, ends, strict=False)
                if (path := _inner_path(entry.filename, name)) and 0 <= entry.header_offset < end <= size
            }
            if not name.endswith(".whl"):
                return _batched(_without_top_folder(members))
            self._read_record(members)
        except _DAMAGE as error:
            raise _damaged(name, error) from None
        return _batched({_INSTALLED_AT_TOP.sub("", p) if ".data/" in p else p: each for p, each in members.items()})

    def _read_record(self, members: dict[str, Member]) -> None:
        record = next((m for p, m in members.items() if p.endswith(".dist-info/RECORD") and p.count("/") == 1), None)
        if record is None:
            return
        name = f"RECORD in {self._download.name}"
        limits.check_size(name, max(record.size, record.end - record.start), limits.PAGE_SIZE)
        if (data := unpack(record, self.read(record.start, record.end))) is None:
            raise NoVerdictError(f"{name} does not match its hash. Try again.")
        for row in csv.reader(io.StringIO(data.decode("utf-8", "replace"), newline="")):
            if len(row) > 1 and row[1].startswith("sha256=") and (member := members.get(row[0])):
                digest = row[1][7:].rstrip("=")
                member.sha256 = digest if len(digest) == 43 else ""


class Tar:
    """A tar cannot be read in parts, so its members are copied end to end into one scratch file that can."""

    is_whole = True

    def __init__(self, download: Download) -> None:
        self._download = download
        self._memo = Memo()

    def table(self) -> Table:
        return self._memo.get("unpacked", self._unpack)[0]

    def read(self, start: int, end: int) -> bytes:
        return self._memo.get("unpacked", self._unpack)[1][start:end]

    def _unpack(self) -> tuple[Table, Content]:
        name, size = self._download.name, len(self._download.whole())
        members: dict[str, Member] = {}
        links: dict[str, str] = {}
        try:
            source = io.BufferedReader(_Reader(self._download, size, name), limits.MIB)
            with tarfile.open(fileobj=source, tarinfo=_BoundedInfo) as archive, spool() as copy:
                for count, entry in enumerate(archive, 1):
                    limits.check_count(name, count)
                    limits.check_size(f"{name}, unpacked,", entry.offset_data + entry.size, limits.UNPACKED_SIZE)
                    if not (path := _inner_path(entry.name, name)):
                        continue
                    if entry.issym() or entry.islnk():
                        folder = posixpath.dirname(path) if entry.issym() else ""
                        links[path] = posixpath.normpath(posixpath.join(folder, entry.linkname))
                    elif entry.isreg():
                        file = archive.extractfile(entry) if entry.size <= limits.MEMBER_SIZE else None
                        data, start = file.read() if file else b"", copy.tell()
                        limits.check_size(f"{name}, unpacked,", start + len(data), limits.UNPACKED_SIZE)
                        members[path] = Member(start, start + copy.write(data), entry.size)
                        members[path].sha256 = record_hash(data) if file else ""
                content = mapped(copy)
        except (*_DAMAGE, OSError) as error:
            raise _damaged(name, error) from None
        members |= {path: members[target] for path, target in links.items() if target in members}
        return _batched(_without_top_folder(members)), content


class _BoundedInfo(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """The hook that tarfile offers subclasses. It reads long names and pax headers whole, whatever their size."""
        if self.type in (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, b"x", b"X", b"g"):
            limits.check_size("a tar header", self.size, limits.MIB)
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]


class _Reader(io.RawIOBase):
    """Ranges as the file that zipfile and tarfile want."""

    def __init__(self, source: Zip | Download, size: int, name: str) -> None:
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
        return self._source.read(start, end) if start < end else b""

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def _inner_path(name: str, archive: str) -> str:
    """Empty for a folder, and for a name that leaves the archive."""
    if "\\" in name or "./" in name or "//" in name or not name.isascii():
        name = name.encode("utf-8", "replace").decode().replace("\\", "/")
        name = "" if name.endswith("/") else posixpath.normpath(name)
    if len(name) > limits.NESTING_DEPTH:
        limits.check_depth(f"a member of {archive}", name.count("/"))
    return "" if name.startswith(("/", "../")) or name.endswith("/") or name in (".", "..") else name


def _without_top_folder(members: dict[str, Member]) -> dict[str, Member]:
    """Archives made on macOS carry resource forks beside their one folder."""
    members = {path: each for path, each in members.items() if not path.startswith(("._", "__MACOSX/"))}
    tops = {path.partition("/")[0] for path in members}
    top = next(iter(tops), "")
    if len(tops) != 1 or top in members or (top.isidentifier() and f"{top}/__init__.py" in members):
        return members
    return {path.partition("/")[2]: each for path, each in members.items()}


def _batched(members: dict[str, Member]) -> Table:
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


def _damaged(name: str, error: Exception) -> NoVerdictError:
    cause = str(error).partition("\n")[0].rstrip(":")
    return NoVerdictError(f"cannot read {name} as an archive: {cause}. Check the address, and that the disk has room.")
