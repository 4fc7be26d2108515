"""The files that one index page lists, in the JSON or the HTML form of the simple API."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from html import unescape
from typing import TypeVar
from urllib.parse import unquote, urljoin

import msgspec
from msgspec import Struct

from pincheck.model.errors import NoVerdictError
from pincheck.model.text import decode

T = TypeVar("T")

ACCEPT = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.1"

_TAG = re.compile(r"""<(?:!--.*?(?:-->|\Z)|(a|base)\s((?:[^<>"']+|"[^"]*"|'[^']*')*))""", re.I | re.S)
_ATTRIBUTE = re.compile(r"""([^\s=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")


class File(Struct, frozen=True, rename="kebab", gc=False):
    filename: str
    url: str
    """As the page writes it."""
    hashes: dict[str, str] = {}
    size: int | None = None
    yanked: bool | str | None = False
    requires_python: str | None = None
    upload_time: str | None = None

    @property
    def digests(self) -> list[str]:
        names = ["sha256"] if "sha256" in self.hashes else self.hashes
        return [f"{name}:{self.hashes[name]}".lower() for name in names if self.hashes[name]]


class _Meta(Struct, rename="kebab"):
    api_version: str = "1.0"


class _Project(Struct):
    files: list[msgspec.Raw]
    meta: _Meta = msgspec.field(default_factory=_Meta)


class Page:
    def __init__(self, url: str, files: Callable[[str], list[File]] = lambda _: []) -> None:
        self._url = url
        self.files = files
        """At least those whose names hold a text. Pages list thousands, so the others are not parsed."""

    def address(self, file: File) -> str:
        try:
            return urljoin(self._url, file.url).partition("#")[0]
        except ValueError:
            raise NoVerdictError(f"the index gives no valid address for {file.filename}. Use another.") from None


def parse(data: bytes, url: str, name: str) -> Page:
    if data[:64].lstrip().startswith(b"{"):
        project = _decoded(data, _Project, name)
        page, version = Page(url, partial(_listed, list(map(bytes, project.files)), name)), project.meta.api_version
    else:
        text = decode(data)
        tags = _TAG.findall(text)
        base = next((_attributes(rest).get("href", "") for tag, rest in tags if tag.lower() == "base"), "")
        anchors = [rest for tag, rest in tags if tag in ("a", "A")]
        page = Page(Page(url).address(File("the page", base)), lambda containing: list(_linked(anchors, containing)))
        declared = re.search(r"""repository-version["']\s+content=["']([\d.]+)""", text[:4096])
        version = declared[1] if declared else "1.0"
    if version.partition(".")[0] != "1":
        raise NoVerdictError(f"{name} speaks version {version!r} of the index API. Upgrade pincheck.")
    return page


def _decoded(data: bytes, shape: type[T], name: str) -> T:
    try:
        return msgspec.json.decode(data, type=shape, strict=False)
    except (ValueError, RecursionError, msgspec.DecodeError) as error:
        raise NoVerdictError(f"{name} sent a page that is no file list: {error}. Check its address.") from None


def _listed(entries: list[bytes], name: str, containing: str) -> list[File]:
    needle = containing.encode()
    files = _decoded(b"[%s]" % b",".join([entry for entry in entries if needle in entry]), list[File], name)
    return [file for file in files if containing in file.filename]


def _attributes(text: str) -> dict[str, str]:
    return {name.lower(): unescape("".join(value)) for name, *value in _ATTRIBUTE.findall(text)}


def _linked(anchors: list[str], containing: str) -> Iterator[File]:
    for anchor in (_attributes(each) for each in anchors if containing in each):
        url, _, fragment = anchor.get("href", "").partition("#")
        algorithm, _, digest = fragment.partition("&")[0].partition("=")
        yield File(
            unquote(url.partition("?")[0].rpartition("/")[2]),
            url,
            {algorithm: digest} if digest and algorithm.startswith(("sha", "md5", "blake")) else {},
            yanked="data-yanked" in anchor,
            requires_python=anchor.get("data-requires-python"),
            upload_time=anchor.get("data-upload-time"),
        )
