"""From a pin to its source. One store serves a whole run, from any thread or forked worker."""

import math
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.git import Remote, Repository, Upstream
from pincheck.model import limits
from pincheck.model.address import local_path, redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.model.options import Access
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.sources.archive import ArchiveTree
from pincheck.sources.commit import CommitTree
from pincheck.sources.folder import FolderTree
from pincheck.sources.indexes import Indexes
from pincheck.sources.releases import Release
from pincheck.sources.source import Origin, Source

if TYPE_CHECKING:
    from pincheck.net.download import Download

__all__ = ["Release", "Source", "Store"]

T = TypeVar("T")

_NAMES_FIXED_CONTENT = r"[0-9a-f]{40}|[/_-]v?\d+(\.\d+)+[^/]*$"


class _Choice(Struct, frozen=True, array_like=True):
    """The file that stands for a release. It holds no address, so it holds no secret."""

    filename: str
    key: str
    place: int
    path: str = ""
    """Of a file on this machine, which may be rebuilt under the same name. `key` is then its stamp."""


class _Summary(Struct, frozen=True, array_like=True):
    name: str
    version: str
    roots: dict[str, tuple[str, ...]]


class Store:
    def __init__(self, access: Access, python: str, root: Path) -> None:
        self._access = access
        self._python = python
        self._root = root.absolute()
        self._indexes = Indexes(access, python, self._root)
        self._remotes: list[Remote] = []
        self._aged = False
        self._memo = Memo()

    @property
    def aged(self) -> bool:
        """Whether an answer rested on an index listing, a branch or tag, or an address whose content can change."""
        return self._aged or any(remote.aged for remote in self._remotes)

    def open(self, pin: Pin) -> Source:
        source = self._once(pin, ("source", pin.identity, pin.hashes, pin.index), lambda: self._open(pin))
        return source if source.pin == pin else msgspec.structs.replace(source, pin=pin)

    def releases(self, package: str, index: str = "") -> list[Release]:
        """Ascending, yanked ones included."""
        self._aged = True
        package = re.sub(r"[-_.]+", "-", package).lower()
        return self._memo.get(("releases", package, index), lambda: self._indexes.releases(package, index))

    def upstream(self, pin: Pin) -> Repository:
        """The history of a git pin's repository: every branch and tag, and the pinned commit."""

        def fetch() -> Repository:
            remote = self._remote(pin)
            sha = remote.resolve(pin.revision)
            shared = self._memo.get(("upstream", pin.url), lambda: Upstream(remote))
            return shared if shared.lookup(sha) else Upstream(remote, [sha])

        return self._once(pin, ("upstream", pin.url, pin.revision), fetch)

    def _once(self, pin: Pin, key: tuple[object, ...], compute: Callable[[], T]) -> T:
        try:
            return self._memo.get(key, compute)
        except NoVerdictError as error:
            place = f" ({pin.span})" if pin.span else ""
            raise NoVerdictError(redact(f"{pin.package} {pin.label}{place}: {error}")) from None

    def _open(self, pin: Pin) -> Source:
        if ".." in pin.subdirectory.replace("\\", "/").split("/"):
            raise NoVerdictError(f"the subdirectory {pin.subdirectory} leaves the source. Correct it.")
        prefix = "/".join(part for part in pin.subdirectory.replace("\\", "/").split("/") if part not in ("", "."))
        if pin.kind == "git":
            remote = self._remote(pin)
            sha = remote.resolve(pin.revision)
            return _source(pin, "git", CommitTree(remote, sha, prefix), sha)
        if pin.kind == "version":
            return self._release(pin)
        if pin.kind == "range":
            raise NoVerdictError("a range names no single release. Give one version.")
        path = local_path(pin.url, self._root)
        if path and (path / prefix).is_dir():
            return _source(pin, "folder", FolderTree(path / prefix))
        tree = self._archive(pin, path, prefix)
        return _source(pin, _origin(tree), tree)

    def _remote(self, pin: Pin) -> Remote:
        def create() -> Remote:
            is_path = ":" not in pin.url and not pin.url.startswith("-") and pin.url
            remote = Remote(str(self._root / pin.url) if is_path else pin.url, offline=self._access.offline)
            self._remotes.append(remote)
            return remote

        return self._memo.get(("remote", pin.url), create)

    def _release(self, pin: Pin) -> Source:
        tree = self._release_file(pin, sdist=self._access.no_binary)
        if tree is None:
            raise NoVerdictError("it has no sdist, or none with a hash that the pin allows. Go without --no-binary.")

        def sdist() -> Tree | None:
            key = ("sdist", pin.identity, pin.hashes, pin.index)
            return self._once(pin, key, lambda: self._release_file(pin, sdist=True))

        source = _source(pin, _origin(tree), tree)
        return msgspec.structs.replace(source, sdist=sdist) if source.origin == "wheel" else source

    def _release_file(self, pin: Pin, *, sdist: bool) -> ArchiveTree | None:
        places = self._indexes.places(pin.index)
        key = ascii((pin.package, pin.revision, sorted(pin.hashes), sdist, self._python, [p.name for p in places]))
        known = cache.load("choices", key, derived=False)
        choice = msgspec.msgpack.decode(known, type=_Choice | None) if known else None
        if not known or (choice and choice.path and choice.key != _stamp(Path(choice.path))):
            choice = None
            if chosen := self._indexes.choose(pin, sdist=sdist):
                place, file = chosen
                path = self._indexes.local_file(place, pin.package, file)
                content = _stamp(path) if path else ascii((place.name, file.filename, file.digests))
                choice = _Choice(
                    file.filename, content if path else cache.digest(content.encode()), places.index(place)
                )
                choice = msgspec.structs.replace(choice, path=str(path or ""))
                # A hash that the index did not list can be checked only against the whole file.
                if pin.hashes and set(pin.hashes).isdisjoint(file.digests):
                    self._indexes.download(place, pin, file.filename).whole()
            cache.store("choices", key, msgspec.msgpack.encode(choice), derived=False)
        if choice is None:
            return None
        filename, place = choice.filename, places[choice.place]
        return ArchiveTree(choice.key, filename, lambda: self._indexes.download(place, pin, filename))

    def _archive(self, pin: Pin, path: Path | None, prefix: str) -> ArchiveTree:
        from urllib.parse import unquote

        url, _, fragment = (
            (pin.url, "", "") if path and path.is_file() and "://" not in pin.url else pin.url.partition("#")
        )
        hashes = pin.hashes or [f"{a}:{b}" for a, b in re.findall(r"\b(sha\d+|md5)=(\w+)", fragment)]
        name = path.name if path else unquote(redact(url).partition("?")[0].rpartition("/")[2])
        if path and not path.is_file():
            raise NoVerdictError(f"there is no file or folder at {path / prefix}. Check the path.")

        def fetch() -> "Download":
            download = self._indexes.download_at(url, name, None, hashes)
            if hashes:
                download.whole()
            return download

        def download() -> "Download":
            return self._memo.get(("download", url, *hashes), fetch)

        key = cache.digest(ascii((_stamp(path) if path else redact(url), sorted(hashes))).encode())
        if not (path or hashes or name.endswith(".whl") or re.search(_NAMES_FIXED_CONTENT, url)):
            self._aged = True
            known = cache.load_recent("addresses", key, math.inf if self._access.offline else limits.LISTING_SECONDS)
            if known is None:
                known = cache.digest(download().whole()).encode()
                cache.store_dated("addresses", key, known)
            key = known.decode()
        return ArchiveTree(key, name, download, prefix)


def _origin(tree: ArchiveTree) -> Origin:
    return "wheel" if tree.name.endswith(".whl") else "sdist"


def _stamp(path: Path) -> str:
    """The change time gives away a rewrite that keeps the size and the modification time."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return cache.digest(ascii((str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode())


def _source(pin: Pin, origin: Origin, tree: Tree, revision: str = "") -> Source:
    key = f"{tree.key} {pin.package}"
    if tree.key and (known := cache.load("sources", key)):
        summary = msgspec.msgpack.decode(known, type=_Summary)
    else:
        from pincheck.sources import layout, metadata

        if not len(tree.paths()):
            raise NoVerdictError(f"it has no files in {pin.subdirectory or 'its root'}. Check the pin.")
        name, version = metadata.name_and_version(tree)
        find_roots = layout.wheel_roots if origin == "wheel" else layout.source_roots
        summary = _Summary(name, version, find_roots(tree, name or pin.package))
        if tree.key:
            cache.store("sources", key, msgspec.msgpack.encode(summary))
    version = summary.version or (pin.revision if pin.kind == "version" else "")
    return Source(pin, revision or version or pin.revision, version, summary.name, origin, tree, summary.roots)
