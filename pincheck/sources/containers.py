"""The members of a zip file, which may be read in parts, and the choice between zip and tar."""

import csv
import io
import re
import zipfile

import msgspec

from pincheck import cache
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.net.download import Download
from pincheck.sources.archive import Container, Member, Table, unpack
from pincheck.sources.kinds import PYTHON
from pincheck.sources.members import DAMAGE, Reader, batched, damaged, inner_path, without_top_folder

_INSTALLED_AT_TOP = re.compile(r"^[^/]+\.data/(?:purelib|platlib)/")


def open_container(download: Download) -> Container:
    """A wheel or zip is known by its name, and may then be read in parts. Anything else is known by its content."""
    if download.name.lower().endswith((".whl", ".zip")) or download.whole()[:4] == b"PK\3\4":
        return Zip(download)
    from pincheck.sources.tars import Tar

    return Tar(download)


def content_key(download: Download) -> str:
    """Names what an address holds now. A wheel's table has the hash of each member, and is far less to download."""
    is_wheel = download.name.endswith(".whl")
    return cache.digest(msgspec.msgpack.encode(Zip(download).table()) if is_wheel else download.whole())


class Zip:
    def __init__(self, download: Download) -> None:
        self._download = download
        self._tail: tuple[int, bytes] | None = None

    @property
    def is_whole(self) -> bool:
        return self._download.is_whole

    def read(self, start: int, end: int) -> bytes:
        if self._tail is None or end <= self._tail[0] or self.is_whole:
            return self._download.read(start, end)
        at, tail = self._tail
        return (self._download.read(start, at) if start < at else b"") + tail[max(start - at, 0) : end - at]

    def table(self) -> Table:
        name, size = self._download.name, self._download.size()
        if not self.is_whole:  # The table of contents and the metadata are at the end.
            at = size - min(max(size // 16, limits.MIB // 8), limits.MIB // 4)
            self._tail = at, self._download.read(at, size)
        try:
            with zipfile.ZipFile(Reader(self._read_contents, size, name)) as archive:
                entries = sorted(archive.filelist, key=lambda entry: entry.header_offset)
                ends = [*(entry.header_offset for entry in entries[1:]), archive.start_dir]
            members = {
                path: Member(entry.header_offset, end, entry.file_size, entry.compress_type, entry.CRC)
                for entry, end in zip(entries, ends, strict=False)
                if (path := inner_path(entry.filename, name)) and 0 <= entry.header_offset < end <= size
            }
            if name.endswith(".whl"):
                self._read_record(members)
                members = {_INSTALLED_AT_TOP.sub("", p) if ".data/" in p else p: each for p, each in members.items()}
            else:
                members = without_top_folder(members)
        except (*DAMAGE, zipfile.BadZipFile, csv.Error, OSError) as error:
            raise damaged(name, error) from None
        # A part can be checked only against RECORD. Where that is silent, the whole file's hash has to be.
        if self._download.has_hash and any(not m.sha256 and p.endswith(PYTHON) for p, m in members.items()):
            self._download.whole()
        return batched(members)

    def _read_contents(self, start: int, end: int) -> bytes:
        """RECORD mostly lies just before the table of contents, at half its size, so one request brings both."""
        if self._tail and start < self._tail[0]:
            at = max(start - (end - start) // 2, 0)
            self._tail = at, self._download.read(at, self._tail[0]) + self._tail[1]
        data = self.read(start, end)
        limits.check_count(self._download.name, data.count(b"PK\1\2"))
        return data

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
