"""The bytes of one file, on disk or on a server, read whole or by range."""

import hashlib
import io
import mmap
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, TYPE_CHECKING

from pincheck import cache
from pincheck.model import limits
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

    from pincheck.net.client import Client

Content = bytes | mmap.mmap

SMALL = 3 * limits.MIB // 2
"""Up to here, one request for everything beats several for parts."""
_IN_MEMORY = 8 * limits.MIB
_PROBE = limits.MIB // 8


class Download:
    def __init__(
        self, name: str, source: "Path | tuple[Client, str]", size: int | None = None, hashes: Sequence[str] = ()
    ) -> None:
        """Whenever the whole file is read, it must match one of the hashes, which are `ALGORITHM:HEX`."""
        self.name = name
        self.is_local = isinstance(source, Path)
        self._source = source
        self._size = size
        self._hashes = [each.lower() for each in hashes if each.partition(":")[0] in hashlib.algorithms_guaranteed]
        self._whole: Content | None = None
        self._memo = Memo()

    @property
    def is_whole(self) -> bool:
        return self._whole is not None

    @property
    def has_hash(self) -> bool:
        return bool(self._hashes)

    def size(self) -> int:
        """Small files are downloaded on the way."""
        if isinstance(self._source, Path):
            self._size = len(self._mapped(self._source))
        elif self._size is None:
            self.read(0, _PROBE)
        if self._whole is not None or self._size is None or self._size <= SMALL:
            return len(self.whole())
        return self._size

    def whole(self) -> Content:
        with self._memo.lock():
            if self._whole is None:
                if isinstance(self._source, Path):
                    self._accept(self._mapped(self._source))
                else:
                    self._request(None)
        assert self._whole is not None
        return self._whole

    def read(self, start: int, end: int) -> bytes:
        if isinstance(self._source, Path):
            return part_of(self._mapped(self._source), start, end)
        if self._whole is None and (part := self._request((start, end))) is not None:
            return part
        return part_of(self.whole(), start, end)

    def _mapped(self, path: Path) -> Content:
        def load() -> Content:
            try:
                if not path.is_file():
                    raise NoVerdictError(f"{path} is not a file. Check the path.")
                with path.open("rb") as file:
                    return mapped(file)
            except OSError as error:
                raise NoVerdictError(f"cannot read {path}: {error.strerror}. Check the path.") from None

        return self._memo.get("mapped", load)

    def _request(self, span: tuple[int, int] | None) -> bytes | None:
        """The span, or None if the reply was something else. A whole file is kept."""
        from pincheck.net.client import StatusError, drain

        assert not isinstance(self._source, Path)
        client, url = self._source

        def consume(response: "BaseHTTPResponse", _: str) -> bytes | None:
            is_part = response.status == 206
            given, _, total = response.headers.get("Content-Range", "").partition("/")
            if is_part and not (span and total.isdecimal() and given == _range(span, int(total), " ")):
                return None
            is_short = (response.length_remaining or limits.DOWNLOAD_SIZE) <= _IN_MEMORY
            with io.BytesIO() if is_part or is_short else spool() as file:
                drain(response, url, limits.PAGE_SIZE if is_part else limits.DOWNLOAD_SIZE, file.write, decode=False)
                content = file.getvalue() if isinstance(file, io.BytesIO) else mapped(file)
            if is_part and len(content) != int(total):
                self._size = int(total)
                return bytes(content)
            self._accept(content)
            return None

        headers = {"Accept-Encoding": "identity"} | ({"Range": _range(span, span[1], "=")} if span else {})
        try:
            part = client.get(url, headers, consume)
        except StatusError as error:
            if span and error.status in (400, 405, 416, 501):
                return None
            raise
        except OSError as error:
            raise NoVerdictError(f"no room for {self.name}: {error}. Free some, or set PINCHECK_CACHE_DIR.") from None
        if span is None and self._whole is None:
            raise NoVerdictError(f"the server sent only a part of {self.name}. Try later, or use another index.")
        return part

    def _accept(self, content: Content) -> None:
        algorithms = {each.partition(":")[0] for each in self._hashes if not each.startswith("shake")}
        found = {f"{algorithm}:{hashlib.new(algorithm, content).hexdigest()}" for algorithm in algorithms}
        if self._hashes and found.isdisjoint(self._hashes):
            raise NoVerdictError(
                f"{self.name} does not match its hash: expected {self._hashes[0]}, got {min(found, default='none')}. "
                "Try again, and if it stays so, do not trust this download."
            )
        self._whole = content


def spool() -> IO[bytes]:
    return tempfile.TemporaryFile(dir=cache.scratch())


def mapped(file: IO[bytes]) -> Content:
    """A map has no position, so threads and forked workers can share it."""
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if file.seek(0, io.SEEK_END) else b""


def part_of(content: Content, start: int, end: int) -> bytes:
    """A map's pages are then let go, or reading through it would hold as much memory as it is long."""
    part = content[start:end]
    if sys.platform == "linux" and isinstance(content, mmap.mmap):
        content.madvise(mmap.MADV_DONTNEED)
    return part


def _range(span: tuple[int, int], total: int, sign: str) -> str:
    return f"bytes{sign}{span[0]}-{min(span[1], total) - 1}"
