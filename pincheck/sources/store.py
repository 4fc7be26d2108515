"""From a pin to its source. One store serves a whole run, from any thread or forked worker."""

import math
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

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
from pincheck.model.stamp import stamp
from pincheck.model.tree import Tree
from pincheck.sources.archive import ArchiveTree
from pincheck.sources.commit import CommitTree
from pincheck.sources.folder import FolderTree
from pincheck.sources.indexes import Indexes
from pincheck.sources.patched import patched, read_patches
from pincheck.sources.releases import Release
from pincheck.sources.source import Origin, Source

if TYPE_CHECKING:
    from pincheck.net.download import Download

__all__ = ["Release", "Source", "Store"]

_NAMES_FIXED_CONTENT = r"[/_-][0-9a-f]{40}"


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
    submodules: dict[str, str]
    """Those that lie inside a package."""


class Store:
    def __init__(self, access: Access, python: str, root: Path) -> None:
        self._access = access
        self._python = python
        self._root = root.absolute()
        self._indexes = Indexes(access, python, self._root)
        self._memo = Memo()

    def open(self, pin: Pin, project: Tree | None = None) -> Source:
        """`project` holds the pin's patches. Without it, they are read from the working files."""
        with _naming(pin):
            patches = read_patches(pin, project or self._working_files()) if pin.patches else {}
            key = ("source", *_identity(pin), *patches.values())
            source = self._memo.get(key, lambda: self._open(_with_plain_hashes(pin), patches))
        return source if source.pin == pin else msgspec.structs.replace(source, pin=pin)

    def releases(
        self, package: str, index: str = "", extra_indexes: tuple[str, ...] = (), find_links: tuple[str, ...] = ()
    ) -> list[Release]:
        """Ascending, yanked ones included. The places are as a `Pin` gives them."""
        package = re.sub(r"[-_.]+", "-", package).lower()
        pin = Pin(package, "range", index=index, extra_indexes=extra_indexes, find_links=find_links)
        return self._memo.get(("releases", pin), lambda: self._indexes.releases(pin))

    def upstream(self, pin: Pin) -> Repository:
        """The history of a git pin's repository: every branch and tag, and the pinned commit."""

        def fetch() -> Repository:
            remote = self.remote(pin)
            sha = remote.resolve(pin.revision)
            shared = self._memo.get(("upstream", pin.url), lambda: Upstream(remote))
            return shared if shared.lookup(sha) else Upstream(remote, [sha])

        with _naming(pin):
            return self._memo.get(("upstream", pin.url, pin.revision), fetch)

    def _working_files(self) -> Tree:
        return self._memo.get("working files", lambda: FolderTree(self._root))

    def _open(self, pin: Pin, patches: Mapping[str, bytes]) -> Source:
        if ".." in pin.subdirectory.replace("\\", "/").split("/"):
            raise NoVerdictError(f"the subdirectory {pin.subdirectory} leaves the source. Correct it.")
        prefix = "/".join(part for part in pin.subdirectory.replace("\\", "/").split("/") if part not in ("", "."))
        if pin.kind == "git":
            return self._commit(pin, patches, prefix)
        if pin.kind == "version":
            return self._release(pin)
        if pin.kind == "range":
            raise NoVerdictError("a range names no single release. Give one version.")
        path = local_path(pin.url, self._root)
        if path and os.path.isdir(path / prefix):
            return _source(pin, "folder", patched(FolderTree(path / prefix), patches, prefix))
        tree = self._archive(pin, path, prefix)
        return _source(pin, _origin(tree), patched(tree, patches, prefix))

    def _commit(self, pin: Pin, patches: Mapping[str, bytes], prefix: str) -> Source:
        remote = self.remote(pin)
        sha = remote.resolve(pin.revision)
        commit = CommitTree(self._checkout(pin, sha) or remote, sha, prefix, folder_links=True)
        tree: Tree = commit
        if inner := _summary(pin, "git", commit).submodules:
            from pincheck.sources.submodules import with_submodules

            tree = with_submodules(commit, remote, inner)
        return _source(pin, "git", patched(tree, patches, prefix), sha)

    def _checkout(self, pin: Pin, sha: str) -> Repository | None:
        """The project's own clone of a submodule, if it has the commit. It needs no network and no credentials."""
        if not _is_submodule(pin) or not os.path.lexists(self._root / pin.files[1] / ".git"):
            return None
        with suppress(NoVerdictError):
            repository = Repository.find(self._root / pin.files[1], offline=self._access.offline)
            if repository and repository.lookup(sha):
                return repository
        return None

    def remote(self, pin: Pin) -> Remote:
        """A git pin's repository, for questions that need no history."""

        def create() -> Remote:
            offline = self._access.offline
            is_relative = _is_submodule(pin) and pin.url.startswith(("./", "../"))
            project = Repository.find(self._root, offline=offline) if is_relative else None
            if project and (origin := project.origin()):
                remote = origin.beside(pin.url)
            else:
                is_path = ":" not in pin.url and not pin.url.startswith("-") and pin.url
                remote = Remote(str(self._root / pin.url) if is_path else pin.url, offline=offline)
            return remote

        return self._memo.get(("remote", pin.url, _is_submodule(pin)), create)

    def _release(self, pin: Pin) -> Source:
        tree = self._release_file(pin, sdist=self._access.no_binary)
        if tree is None:
            raise NoVerdictError("it has no sdist, or none with a hash that the pin allows. Go without --no-binary.")

        def sdist() -> Tree | None:
            with _naming(pin):
                return self._memo.get(("sdist", *_identity(pin)), lambda: self._release_file(pin, sdist=True))

        source = _source(pin, _origin(tree), tree)
        return msgspec.structs.replace(source, sdist=sdist) if source.origin == "wheel" else source

    def _release_file(self, pin: Pin, *, sdist: bool) -> ArchiveTree | None:
        places = self._indexes.places(pin)
        key = ascii((pin.package, pin.revision, sorted(pin.hashes), sdist, self._python, self._indexes.state(pin)))
        known = cache.load("choices", key, derived=False)
        choice = msgspec.msgpack.decode(known, type=_Choice | None) if known else None
        if not known or (choice and choice.path and choice.key != _stamp(Path(choice.path))):
            choice = self._choose(pin, sdist=sdist)
            cache.store("choices", key, msgspec.msgpack.encode(choice), derived=False)
        if choice is None:
            return None
        filename, place = choice.filename, places[choice.place]
        return ArchiveTree(choice.key, filename, lambda: self._indexes.download(place, pin, filename))

    def _choose(self, pin: Pin, *, sdist: bool) -> _Choice | None:
        if (chosen := self._indexes.choose(pin, sdist=sdist)) is None:
            return None
        place, file = chosen
        digests = file.digests
        # A hash that the index did not list can be checked only against the whole file.
        if pin.hashes and set(pin.hashes).isdisjoint(digests):
            digests = [cache.digest(self._indexes.download(place, pin, file.filename).whole())]
        path = self._indexes.local_file(place, pin.package, file)
        key = _stamp(path) if path else cache.digest(ascii((place.name, file.filename, digests)).encode())
        return _Choice(file.filename, key, self._indexes.places(pin).index(place), str(path or ""))

    def _archive(self, pin: Pin, path: Path | None, prefix: str) -> ArchiveTree:
        from urllib.parse import unquote

        url, _, fragment = (
            (pin.url, "", "") if path and os.path.isfile(path) and "://" not in pin.url else pin.url.partition("#")
        )
        hashes = pin.hashes or [f"{a}:{b}" for a, b in re.findall(r"\b(sha\d+|md5)=(\w+)", fragment)]
        name = path.name if path else unquote(redact(url).partition("?")[0].rpartition("/")[2])
        if path and not os.path.isfile(path):
            raise NoVerdictError(f"there is no file or folder at {path / prefix}. Check the path.")

        def fetch() -> "Download":
            download = self._indexes.download_at(url, name, None, hashes)
            if hashes:
                download.whole()
            return download

        def download() -> "Download":
            return self._memo.get(("download", url, *hashes), fetch)

        address = redact(url.partition("?")[0]) + "".join(url.partition("?")[1:])
        key = cache.digest(ascii((_stamp(path) if path else address, sorted(hashes))).encode())
        if not (path or hashes or re.search(_NAMES_FIXED_CONTENT, redact(address))):
            known = cache.load_recent("addresses", key, math.inf if self._access.offline else limits.LISTING_SECONDS)
            if known is None:
                from pincheck.sources.containers import content_key

                known = content_key(download()).encode()
                cache.store_dated("addresses", key, known)
            key = known.decode()
        return ArchiveTree(key, name, download, prefix)


@contextmanager
def _naming(pin: Pin) -> Iterator[None]:
    try:
        yield
    except NoVerdictError as error:
        place = f" ({pin.span})" if pin.span else ""
        raise NoVerdictError(redact(f"{pin.package} {pin.label}{place}: {error}")) from None


def _identity(pin: Pin) -> tuple[object, ...]:
    return pin.identity, pin.hashes, pin.index, pin.extra_indexes, pin.find_links


def _with_plain_hashes(pin: Pin) -> Pin:
    return msgspec.structs.replace(pin, hashes=tuple(map(str.lower, pin.hashes)))


def _is_submodule(pin: Pin) -> bool:
    return len(pin.files) == 2 and pin.files[0].endswith(".gitmodules")


def _origin(tree: ArchiveTree) -> Origin:
    return "wheel" if tree.name.endswith(".whl") else "sdist"


def _stamp(path: Path) -> str:
    try:
        return cache.digest(ascii((str(path), stamp(os.stat(path)))).encode())
    except (OSError, ValueError):
        return ""


def _source(pin: Pin, origin: Origin, tree: Tree, revision: str = "") -> Source:
    summary = _summary(pin, origin, tree)
    version = summary.version or (pin.revision if pin.kind == "version" else "")
    return Source(pin, revision or version or pin.revision, version, summary.name, origin, tree, summary.roots)


def _summary(pin: Pin, origin: Origin, tree: Tree) -> _Summary:
    key = f"{tree.key} {pin.package}"
    if tree.key and (known := cache.load("sources", key)):
        return msgspec.msgpack.decode(known, type=_Summary)
    from pincheck.sources import layout, metadata

    if not len(tree.paths()):
        raise NoVerdictError(f"it has no files in {pin.subdirectory or 'its root'}. Check the pin.")
    name, version = metadata.name_and_version(tree)
    roots = (layout.wheel_roots if origin == "wheel" else layout.source_roots)(tree, name or pin.package)
    packages = tuple(f"{path}/" for paths in roots.values() for path in paths)
    summary = _Summary(name, version, roots, {p: sha for p, sha in tree.submodules().items() if p.startswith(packages)})
    if tree.key:
        with suppress(UnicodeError):  # A name in a commit may be any bytes.
            cache.store("sources", key, msgspec.msgpack.encode(summary))
    return summary
