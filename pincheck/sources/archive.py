"""A wheel, zip or tar as a tree. Neighbouring members form a batch: one range request, and one cache entry."""

import zlib
from binascii import b2a_base64
from collections.abc import Callable, Collection, Iterable
from hashlib import sha256
from itertools import count
from typing import TYPE_CHECKING, Protocol

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.sources.kinds import PYTHON, SOURCE

if TYPE_CHECKING:
    from pincheck.net.download import Download

RAW = -1
"""The method of a member that has no zip header and no compression."""
_REQUEST_SIZE = 8 * limits.MIB
_BATCHES_IN_MEMORY = 48
_MISSES_BEFORE_READING_AHEAD = 2
_READ_AHEAD = 4 * limits.MIB
"""Or 4% of the archive, if that is more."""


class Member(Struct, array_like=True, gc=False):
    start: int
    end: int
    size: int
    method: int = RAW
    crc: int = 0
    sha256: str = ""
    """As RECORD writes it."""
    batch: int = 0


class Table(Struct, array_like=True):
    members: dict[str, Member]
    batches: list[tuple[int, int]]


class Container(Protocol):
    @property
    def is_whole(self) -> bool:
        """Whether all of it has been downloaded."""

    def table(self) -> Table: ...

    def read(self, start: int, end: int) -> bytes: ...


class ArchiveTree:
    def __init__(self, key: str, name: str, download: Callable[[], "Download"], prefix: str = "") -> None:
        """`key` names the archive's content. Nothing is read or downloaded until it is needed."""
        self.key = f"archive:{key}:{prefix}"
        self.name = name
        self._archive = key
        self._prefix = f"{prefix.strip('/')}/" if prefix.strip("/") else ""
        self._find_download = download
        self._batches: dict[int, bytes] = {}
        self._misses = count()
        self._memo = Memo()

    def paths(self) -> Collection[str]:
        return self._members().keys()

    def read(self, path: str) -> bytes:
        member = self._member(path)
        what = f"{path} in {self.name}"
        limits.check_size(what, max(member.size, member.end - member.start), limits.MEMBER_SIZE)
        if member.method not in (RAW, 0, 8, 12):
            raise NoVerdictError(f"{what} is packed by zip method {member.method}. Use a file packed with deflate.")
        for is_retry in (False, True):
            at = self._table().batches[member.batch][0]
            data = unpack(member, self._batch(member.batch)[member.start - at : member.end - at])
            if data is not None and (member.sha256 in ("", record_hash(data)) or self._is_vouched_for(path)):
                return data
            if not is_retry:
                self._fetch([member.batch])
        raise NoVerdictError(f"{what} does not match its hash. Try again, and if it stays so, do not trust the file.")

    def digest(self, path: str) -> str:
        member = self._member(path)
        # RECORD is the wheel's own word, so it is not let speak for the files of another package.
        scope = self.name.partition("-")[0].lower() if member.sha256 else f"{self._archive}{member.start}"
        return cache.digest(f"{scope} {member.sha256} {member.crc} {member.size}".encode("utf-8", "replace"))

    def prefetch(self, paths: Iterable[str]) -> None:
        members = filter(None, map(self._members().get, paths))
        wanted = {each.batch for each in members if each.size <= limits.MEMBER_SIZE} - self._batches.keys()
        if missing := [n for n in wanted if not cache.holds("batches", self._batch_key(n), derived=False)]:
            self._fetch(missing)

    def submodules(self) -> dict[str, str]:
        return {}

    def _member(self, path: str) -> Member:
        if (member := self._members().get(path)) is None:
            raise NoVerdictError(f"{self.name} has no file {self._prefix}{path}. Check the path.")
        return member

    def _members(self) -> dict[str, Member]:
        def below() -> dict[str, Member]:
            members, cut = self._table().members, len(self._prefix)
            return {p[cut:]: each for p, each in members.items() if p.startswith(self._prefix)} if cut else members

        return self._memo.get("members", below)

    def _table(self) -> Table:
        return self._memo.get("table", self._load_table)

    def _load_table(self) -> Table:
        if data := cache.load("tables", self._archive, derived=False):
            return msgspec.msgpack.decode(data, type=Table)
        container = self._container()
        table = container.table()
        if container.is_whole:  # What has been downloaded is kept, so that other files can be read offline later.
            likely = (each for path, each in table.members.items() if path.endswith(SOURCE) or each.size < 1 << 14)
            for number in {each.batch for each in likely if each.size <= limits.MEMBER_SIZE}:
                self._keep(number, table.batches[number], container.read(*table.batches[number]))
        cache.store("tables", self._archive, msgspec.msgpack.encode(table), derived=False)
        return table

    def _download(self) -> "Download":
        return self._memo.get("download", self._find_download)

    def _container(self) -> Container:
        from pincheck.sources.containers import open_container

        return self._memo.get("container", lambda: open_container(self._download()))

    def _batch_key(self, number: int) -> str:
        return f"{self._archive} {self._table().batches[number]}"

    def _batch(self, number: int) -> bytes:
        with self._memo.lock(("batch", number)):
            data = self._batches.get(number) or cache.load("batches", self._batch_key(number), derived=False)
            if not data and next(self._misses) == _MISSES_BEFORE_READING_AHEAD:
                self.read_ahead()
                data = self._batches.get(number)
            return self._remember(number, data or self._fetch([number])[number])

    def read_ahead(self) -> None:
        """Each miss waits for the server, so a package in wide use has all its modules brought side by side."""
        members, spans = self._members(), self._table().batches
        paths = [path for path in members if path.endswith(PYTHON) and "/tests/" not in path]
        size = sum(spans[number][1] - spans[number][0] for number in {members[path].batch for path in paths})
        if spans and size <= max(_READ_AHEAD, spans[-1][1] // 25):
            self.prefetch(paths)

    def _remember(self, number: int, data: bytes) -> bytes:
        if len(self._batches) >= _BATCHES_IN_MEMORY:
            self._batches = {}
        if len(data) <= limits.MIB:
            self._batches[number] = data
        return data

    def _keep(self, number: int, span: tuple[int, int], data: bytes) -> bytes:
        cache.store("batches", f"{self._archive} {span}", data, derived=False)
        return self._remember(number, data)

    def _fetch(self, numbers: list[int]) -> dict[int, bytes]:
        """Adjacent batches go in one request, and requests go side by side. Gives the batch if there is only one."""
        spans, container = self._table().batches, self._container()
        runs: list[list[int]] = []
        for number in sorted(numbers):
            if runs and runs[-1][-1] == number - 1 and spans[number][1] - spans[runs[-1][0]][0] <= _REQUEST_SIZE:
                runs[-1].append(number)
            else:
                runs.append([number])

        def fetch(run: list[int]) -> dict[int, bytes]:
            at = spans[run[0]][0]
            data = container.read(at, spans[run[-1]][1])
            kept = {n: self._keep(n, spans[n], data[spans[n][0] - at : spans[n][1] - at]) for n in run}
            return kept if len(numbers) == 1 else {}

        if len(runs) == 1:
            return fetch(runs[0])
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(fetch, runs))
        return {}

    def _is_vouched_for(self, path: str) -> bool:
        """Published wheels are sometimes patched without their RECORD. The whole file's hash then decides."""
        member = self._member(path)
        key = f"{self._archive} {member.start}"
        at = self._table().batches[member.batch][0]
        packed = self._batch(member.batch)[member.start - at : member.end - at]
        if cache.load("vouched", key, derived=False) == cache.digest(packed).encode():
            return True
        download = self._download()
        if not (download.has_hash or download.is_local) or download.whole()[member.start : member.end] != packed:
            return False
        cache.store("vouched", key, cache.digest(packed).encode(), derived=False)
        return True


def unpack(member: Member, packed: bytes) -> bytes | None:
    """None if the bytes are not what the table describes. A member that lies about its size is cut short."""
    if member.method == RAW:
        return packed if record_hash(packed) == member.sha256 else None
    data = packed[30 + int.from_bytes(packed[26:28], "little") + int.from_bytes(packed[28:30], "little") :]
    try:
        if member.method == 8:
            data = zlib.decompressobj(-15).decompress(data, member.size + 1)
        elif member.method == 12:
            import bz2

            data = bz2.BZ2Decompressor().decompress(data, member.size + 1)
        else:
            data = data[: member.size]
    except (zlib.error, OSError):
        return None
    return data if len(data) == member.size and zlib.crc32(data) == member.crc else None


def record_hash(data: bytes) -> str:
    return b2a_base64(sha256(data).digest())[:43].decode().replace("+", "-").replace("/", "_")
