"""Releases and their files, from the configured indexes."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from pincheck import cache
from pincheck.model import limits
from pincheck.model.address import local_path, redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.memo import Memo
from pincheck.model.options import Access
from pincheck.model.pin import Pin
from pincheck.net import configuration
from pincheck.net.configuration import DEFAULT, Configuration, Place
from pincheck.sources.releases import Release, summarise, until

if TYPE_CHECKING:
    from urllib3 import BaseHTTPResponse

    from pincheck.net.client import Client
    from pincheck.net.download import Download
    from pincheck.sources.pages import File, Page


class Indexes:
    def __init__(self, access: Access, python: str, root: Path) -> None:
        self._access = access
        self._python = python
        self._root = root
        self._memo = Memo()
        self._forbidden: set[Place] = set()

    def places(self, pin: Pin) -> list[Place]:
        """Where to look, in order. The indexes that a project names, parted by spaces, replace the main one."""
        settings = self._settings()
        named = pin.index.split()
        main = [*named, self._access.index_url] if named or self._access.index_url else [settings.index]
        first = [Place(url) for url in main if url]
        own = [*(Place(url, flat=True) for url in pin.find_links), *map(Place, pin.extra_indexes)]
        return list(dict.fromkeys([*own, *first, *settings.extras] if named else [*own, *settings.extras, *first]))

    def state(self, pin: Pin) -> list[object]:
        """What the choice of a file rests on: the places, and the package's files in those on this machine."""
        stem = _stem(pin.package)
        state: list[object] = []
        for place in self.places(pin):
            path = self._local(place)
            folder = path if path is None or place.flat else path / pin.package
            names = self._memo.get(("names", folder), partial(_names, folder)) if folder else []
            state += [place.name, *(name for name in names if _stem(name).startswith(stem))]
        return state

    def releases(self, pin: Pin) -> list[Release]:
        package, places = pin.package, self.places(pin)
        listings = [self._releases_at(place, package) for place in places]
        if not any(listings):
            raise self._absent(package, places)
        return until(listings, self._access.exclude_newer, package)

    def choose(self, pin: Pin, *, sdist: bool) -> "tuple[Place, File] | None":
        """The best file of the release. None if it has none of the kind that is asked for."""
        from pincheck.sources.filenames import preference

        found: list[tuple[Place, File]] = []
        exists = False
        for place, files in self._files_of(pin):
            exists = exists or bool(files)
            files = [file for file in files if not sdist or not file.filename.endswith(".whl")]
            if allowed := [file for file in files if _may_match(file, pin.hashes)]:
                found.append((place, min(allowed, key=lambda file: preference(file.filename, self._python))))
                if sdist or found[-1][1].filename.endswith(".whl"):
                    return found[-1]
        if not exists:
            raise self._absent(f"{pin.package} {pin.revision}", self.places(pin))
        if not found and not sdist:
            raise NoVerdictError(f"no file of {pin.package} {pin.revision} has a hash that the pin allows. Lock again.")
        return found[0] if found else None

    def download(self, place: Place, pin: Pin, filename: str) -> "Download":
        """Addresses are looked up afresh and never cached, because they can expire or hold secrets."""
        return self._memo.get(("download", place, filename, pin.hashes), lambda: self._download(place, pin, filename))

    def _download(self, place: Place, pin: Pin, filename: str) -> "Download":
        page = self._page(place, pin.package)
        hints = (filename.partition("+")[0], "")
        file = next((file for hint in hints for file in page.files(hint) if file.filename == filename), None)
        if file is None:
            raise self._absent(filename, [place])
        url = page.address(file)
        if self._local(place) is None and not url.startswith(("http:", "https:")):
            raise NoVerdictError(
                f"{place.name} links {filename} to {redact(url)}, which is not HTTP. Use another index."
            )
        shared = set(file.digests) & set(pin.hashes)
        return self.download_at(url, filename, file.size, list(shared) or pin.hashes or file.digests)

    def download_at(self, url: str, name: str, size: int | None, hashes: Sequence[str]) -> "Download":
        from pincheck.net.download import Download

        return Download(name, local_path(url, self._root) or (self._client(name), url), size, hashes)

    def local_file(self, place: Place, package: str, file: "File") -> Path | None:
        return self._local(place) and local_path(self._page(place, package).address(file), self._root)

    def _files_of(self, pin: Pin) -> "Iterator[tuple[Place, list[File]]]":
        from pincheck.sources.filenames import parse_version, version_of

        wanted = parse_version(pin.revision)
        # `2.0` is also spelled `2.0.0`, so the quick filter goes without the zeros.
        stem = ".".join(map(str, wanted.release)).rstrip(".0") if wanted else pin.revision
        for place in self.places(pin):
            page = self._page(place, pin.package)
            if wanted is None:
                yield place, [file for file in page.files("") if f"-{stem}." in file.filename.replace("-py", ".")]
                continue
            for hint in (stem, ""):
                versions = [(file, version_of(file.filename, pin.package)) for file in page.files(hint)]
                files = [file for file, version in versions if version == wanted] or [
                    file for file, version in versions if version and parse_version(version.public) == wanted
                ]
                if files:
                    break
            yield place, files

    def _releases_at(self, place: Place, package: str) -> list[Release]:
        if self._local(place):
            return summarise(self._page(place, package).files(""), package)
        key = f"{place.name} {package}"
        if data := cache.load_recent("releases", key, math.inf if self._access.offline else limits.LISTING_SECONDS):
            return msgspec.msgpack.decode(data, type=list[Release])
        if self._access.offline:
            raise NoVerdictError(f"the releases of {package} are not in the cache. Run once without --offline.")
        releases = summarise(self._page(place, package).files(""), package)
        cache.store_dated("releases", key, msgspec.msgpack.encode(releases))
        return releases

    def _local(self, place: Place) -> Path | None:
        return None if place.url == DEFAULT else self._memo.get(place, lambda: local_path(place.url, self._root))

    def _page(self, place: Place, package: str) -> "Page":
        folder = "" if place.flat else package
        return self._memo.get((place, folder), lambda: self._read_page(place, folder, package))

    def _read_page(self, place: Place, folder: str, package: str) -> "Page":
        from urllib.parse import quote

        from pincheck.sources import pages

        if path := self._local(place):
            path = (path / folder).absolute()
            listing = path if path.is_file() else path / "index.html"
            try:
                if listing.is_file() and not (place.flat and path.is_dir()):
                    return pages.parse(listing.read_bytes(), listing.as_uri(), place.name)
                names = os.listdir(path) if path.is_dir() else []
            except OSError as error:
                raise NoVerdictError(f"cannot read {path}: {error.strerror}. Check the index settings.") from None
            return pages.Page(
                f"{path.as_uri()}/", lambda part: [pages.File(n, quote(os.fsencode(n))) for n in names if part in n]
            )

        client = self._client(package)
        from pincheck.net.client import StatusError, drain

        def consume(response: "BaseHTTPResponse", final_url: str) -> "Page":
            blocks: list[bytes] = []
            drain(response, final_url, limits.PAGE_SIZE, blocks.append, decode=True)
            return pages.parse(b"".join(blocks), final_url, place.name)

        url = self._memo.get(DEFAULT, configuration.default_index) if place.url == DEFAULT else place.url
        base, mark, query = url.partition("?")
        url = f"{base.rstrip('/')}/{quote(folder, safe='')}/{mark}{query}" if folder else url
        try:
            return client.get(url, {"Accept": pages.ACCEPT, "Accept-Encoding": "gzip"}, consume)
        except StatusError as error:
            if error.status == 403:  # Indexes on object stores say this of whatever they lack.
                self._forbidden.add(place)
            elif error.status not in (404, 410):
                raise
        return pages.Page(url)

    def _settings(self) -> Configuration:
        return self._memo.get("settings", lambda: configuration.load(self._root))

    def _client(self, what: str) -> "Client":
        if self._access.offline:
            raise NoVerdictError(f"{what} is not in the cache. Run once without --offline.")

        def create() -> "Client":
            from pincheck.net.client import Client

            return Client(self._settings())

        return self._memo.get("client", create)

    def _absent(self, what: str, places: list[Place]) -> NoVerdictError:
        names = [place.name + " (HTTP 403: check its credentials)" * (place in self._forbidden) for place in places]
        return NoVerdictError(
            f"no wheel or sdist of {what} is on {', '.join(names) or 'any index'}. Check the pin, or give --index-url."
        )


def _names(folder: Path) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (OSError, ValueError):
        return []


def _stem(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _may_match(file: "File", allowed: Sequence[str]) -> bool:
    comparable = {each.partition(":")[0] for each in allowed} & file.hashes.keys()
    return not comparable or any(f"{name}:{file.hashes[name].lower()}" in allowed for name in comparable)
