"""The members of a tar file."""

import io
import lzma
import posixpath
import tarfile
from typing import IO, cast

from pincheck.model import limits
from pincheck.model.memo import Memo
from pincheck.net.download import Content, Download, mapped, part_of, spool
from pincheck.sources.archive import Member, Table, record_hash
from pincheck.sources.members import DAMAGE, Reader, batched, damaged, inner_path, without_top_folder


class Tar:
    """A tar cannot be read in parts, so its members are copied end to end into one scratch file that can."""

    is_whole = True

    def __init__(self, download: Download) -> None:
        self._download = download
        self._memo = Memo()

    def table(self) -> Table:
        return self._memo.get("unpacked", self._unpack)[0]

    def read(self, start: int, end: int) -> bytes:
        return part_of(self._memo.get("unpacked", self._unpack)[1], start, end)

    def _unpack(self) -> tuple[Table, Content]:
        name, size = self._download.name, len(self._download.whole())
        members: dict[str, Member] = {}
        links: dict[str, str] = {}
        try:
            source = io.BufferedReader(Reader(self._download.read, size, name), limits.MIB)
            with tarfile.open(fileobj=source, tarinfo=_BoundedInfo) as archive, spool() as copy:
                for count, entry in enumerate(archive, 1):
                    limits.check_count(name, count)
                    limits.check_size(f"{name}, unpacked,", entry.offset_data + entry.size, limits.UNPACKED_SIZE)
                    if not (path := inner_path(entry.name, name)):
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
                if not self._download.has_hash:
                    _check_end(archive, name)
                content = mapped(copy)
        except (*DAMAGE, tarfile.TarError, lzma.LZMAError, OSError, MemoryError) as error:
            raise damaged(name, error) from None
        members |= {path: members[target] for path, target in links.items() if target in members}
        return batched(without_top_folder(members)), content


def _check_end(archive: tarfile.TarFile, name: str) -> None:
    """tarfile takes a damaged header for the end, and stops short of the compression's own checksum."""
    stream = cast(IO[bytes], archive.fileobj)
    if any(stream.read(tarfile.BLOCKSIZE)):
        raise tarfile.ReadError("a header is damaged")
    while stream.read(limits.MIB):
        limits.check_size(f"{name}, unpacked,", stream.tell(), limits.UNPACKED_SIZE)


class _BoundedInfo(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """The hook that tarfile offers subclasses. It reads long names and pax headers whole, whatever their size."""
        if self.type in (tarfile.GNUTYPE_LONGNAME, tarfile.GNUTYPE_LONGLINK, b"x", b"X", b"g"):
            limits.check_size("a tar header", self.size, limits.MIB)
        return super()._proc_member(archive)  # type: ignore[misc, no-any-return]
