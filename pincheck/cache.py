"""Bytes kept between runs. Whatever goes wrong with the cache is a miss, never a wrong answer or an error.

An entry is a file that holds a checksum and the data, and that comes into place by a rename.
"""

import atexit
import os
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

import msgspec

from pincheck.model.stamp import is_settled, stamp

if TYPE_CHECKING:
    from mmap import mmap

_OWN_FOLDER = "pincheck-1"
_PARSERS = ("tree_sitter", "cython", "typeshed_client", "packaging")
_DAY = 86_400


def directory() -> Path:
    return Path(os.environ.get("PINCHECK_CACHE_DIR") or _default_directory()).absolute()


def digest(data: "bytes | mmap") -> str:
    return sha256(data).hexdigest()[:40]


def load(kind: str, key: str, *, derived: bool = True) -> bytes | None:
    """What `store` kept. Derived entries end with any change to pincheck's code; downloads outlast it."""
    path = _path(kind, key, derived)
    try:
        with open(path, "rb", buffering=0) as file:
            checksum, data = file.read(4), file.readall()
    except OSError:
        return None
    return data if checksum == _checksum(path, data) else None


def store(kind: str, key: str, data: bytes, *, derived: bool = True) -> None:
    path = _path(kind, key, derived)
    draft = f"{path}.{os.urandom(6).hex()}"
    try:
        try:
            _write(draft, _checksum(path, data), data)
        except FileNotFoundError:
            _make_folder(Path(path).parent)
            _write(draft, _checksum(path, data), data)
        os.replace(draft, path)
    except OSError:
        with suppress(OSError):
            os.unlink(draft)


def holds(kind: str, key: str, *, derived: bool = True) -> bool:
    """A quick guess at whether `load` would succeed."""
    return os.path.exists(_path(kind, key, derived))


def is_writable() -> bool:
    """Only once something has been stored."""
    return os.access(directory() / _OWN_FOLDER, os.W_OK)


def load_recent(kind: str, key: str, seconds: float) -> bytes | None:
    """What `store_dated` kept, if that was no longer ago than this."""
    entry = load(kind, key, derived=False)
    if entry is None or abs(time.time() - int.from_bytes(entry[:8], "big")) > seconds:
        return None
    return entry[8:]


def store_dated(kind: str, key: str, data: bytes) -> None:
    store(kind, key, int(time.time()).to_bytes(8, "big") + data, derived=False)


def area(name: str) -> Path:
    """Where a caller may keep whole folders. It has to check them for damage itself."""
    return directory() / _OWN_FOLDER / name


def scratch() -> Path:
    """A new private folder that lasts as long as this process. It is in the cache, if that can be written."""
    import tempfile

    try:
        _make_folder(area("scratch"))
        sweep(area("scratch"), _DAY)
        folder = Path(tempfile.mkdtemp(dir=area("scratch")))
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="pincheck-"))
    owner = os.getpid()
    atexit.register(lambda: remove(folder) if os.getpid() == owner else None)
    return folder


def size() -> int:
    total = 0
    for folder, _, names in os.walk(directory() / _OWN_FOLDER):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(folder, name)).st_size
    return total


def clear() -> None:
    remove(directory() / _OWN_FOLDER)


def remove(folder: Path) -> None:
    import shutil

    if sys.platform == "win32":  # Git's packs are read-only, which stops their removal there.
        for pack in folder.rglob("pack-*"):
            with suppress(OSError):
                pack.chmod(0o600)
    shutil.rmtree(folder, ignore_errors=True)


@cache
def _default_directory() -> str:
    import platformdirs

    return platformdirs.user_cache_dir("pincheck", appauthor=False)


@cache
def _code_key() -> str:
    """By content and not by time, so that a cache still serves after CI installs pincheck afresh."""
    code = sha256(sys.version[:4].encode() + _content_of(os.path.dirname(__file__)))
    with suppress(OSError):
        installed = os.listdir(os.path.dirname(msgspec.__path__[0]))
        code.update(" ".join(sorted(name for name in installed if name.lower().startswith(_PARSERS))).encode())
    return code.hexdigest()[:16]


def _content_of(package: str) -> bytes:
    """A hash of the files, which are read only if the file system says that one has changed."""
    began, files = time.time_ns(), dict(_stamped_files(package))
    stamps = digest(ascii(files).encode()).encode()
    known = load("code", package, derived=False) or b""
    if known.startswith(stamps):
        return known[len(stamps) :]
    content = sha256()
    for path in files:
        with suppress(OSError), open(path, "rb", buffering=0) as file:
            content.update(os.path.basename(path).encode() + file.readall())
    if all(is_settled(each, began) for each in files.values()):
        store("code", package, stamps + content.digest(), derived=False)
    return content.digest()


def _stamped_files(folder: str) -> Iterator[tuple[str, str]]:
    with suppress(OSError):
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.is_file():
                yield entry.path, stamp(entry.stat())
            elif entry.name != "__pycache__":
                yield from _stamped_files(entry.path)


def _path(kind: str, key: str, derived: bool) -> str:
    root = os.environ.get("PINCHECK_CACHE_DIR") or _default_directory()
    shelf = f"derived/{_code_key()}" if derived else "downloads"
    return f"{root}/{_OWN_FOLDER}/{shelf}/{kind}/{digest(key.encode('utf-8', 'surrogatepass'))}"


def _checksum(path: str, data: bytes) -> bytes:
    return crc32(data, crc32(path[-40:].encode())).to_bytes(4, "big")


def _write(path: str, *parts: bytes) -> None:
    with open(path, "xb") as file:
        file.writelines(parts)


def _make_folder(folder: Path) -> None:
    own = directory() / _OWN_FOLDER
    if not own.is_dir():
        # Private, since it may hold private source; ignored, since CI often keeps it inside the project.
        own.mkdir(0o700, parents=True, exist_ok=True)
        (own / ".gitignore").write_text("*\n")
    if not folder.parent.is_dir():
        sweep(own / "derived", 30 * _DAY)
    folder.mkdir(parents=True, exist_ok=True)


def sweep(folder: Path, seconds: int) -> None:
    """Remove what killed runs and earlier versions left behind."""
    with suppress(OSError):
        for child in folder.iterdir():
            if time.time() - child.stat().st_mtime > seconds:
                remove(child)
