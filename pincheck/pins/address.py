"""Pins that are addresses: repositories, archives and paths."""

import posixpath
import re
from urllib.parse import unquote

from msgspec.structs import replace

from pincheck.model.address import redact
from pincheck.model.pin import Pin
from pincheck.pins.located import UNKNOWN, cut, group, span_of, strip, substitute
from pincheck.settings.names import normalised

ARCHIVE_ENDINGS = (".whl", ".zip", ".tar.gz", ".tgz", ".tar.bz2", ".tbz", ".tar.xz", ".txz", ".tar")

_ENDING = "|".join(map(re.escape, ARCHIVE_ENDINGS))
_COMMIT_ARCHIVES = (
    rf"(?P<repository>.+?)/-/archive/(?P<revision>.+)/[^/]+(?:{_ENDING})",
    rf"(?P<repository>.+?://[^/]+/.+?)/(?:archive|get)/(?:refs/(?:tags|heads)/)?(?P<revision>.+?)(?:{_ENDING})",
    r"(?P<repository>.+?)/(?:tarball|zipball|tar\.gz|zip)/(?:refs/(?:tags|heads)/)?(?P<revision>[^.].*)",
)
_CODE_HOST = r"/refs/|/-/archive/|://[^/]*(?:git|bitbucket|codeberg)[^/]*/"
# What `git check-ref-format` refuses, what git would read as an option, and variables left unexpanded.
_BAD_REVISION = r"^[-+/]|[\x00-\x20\x7f~^:?*\[\\\ufffd]|\.\.|@\{|\$[{(]|[/.]$"
_VARIABLE_CREDENTIALS = rf"(?<=://)[^/@]*[${UNKNOWN}][^/@]*@"


class PinError(ValueError):
    """Why a text is no pin. The reader adds the file and line."""


def is_hash(revision: str) -> bool:
    return re.fullmatch(r"[0-9a-fA-F]{7,64}", revision) is not None


def same_commit(one: str, other: str) -> bool:
    """Whether two revisions are written alike, but for the length of a hash."""
    if is_hash(one) and is_hash(other):
        return one.lower().startswith(other.lower()) or other.lower().startswith(one.lower())
    return one.removeprefix("refs/tags/").removeprefix("refs/heads/") == (
        other.removeprefix("refs/tags/").removeprefix("refs/heads/")
    )


def shown(text: str) -> str:
    """A text for a message: short, and without credentials."""
    text = redact(text).replace(UNKNOWN, "...")
    return repr(text if len(text) <= 120 else text[:117] + "...")


def repository_key(url: str) -> str:
    """Equal for every way to write one repository's address."""
    url = re.sub(r"^[\w+.-]+://", "", url.lower())
    url = re.sub(r"^[^/]*@", "", url)
    url = re.sub(r"^(?:www\.|codeload\.)?([^/:]*)(?::\d+(?=/))?[:/]+", r"\1/", url)
    return url.rstrip("/").removesuffix(".git")


def repository_of(pin: Pin) -> str:
    """The key of the repository behind a git pin or a commit's archive. Empty for other pins."""
    if pin.kind == "git":
        return repository_key(pin.url)
    archive = _commit_archive(pin.url) if pin.kind == "archive" else None
    return repository_key(archive["repository"]) if archive else ""


def as_git(pin: Pin) -> Pin:
    """A commit's archive as a pin of its repository."""
    archive = _commit_archive(pin.url) if pin.kind == "archive" else None
    return replace(pin, kind="git", url=archive["repository"].replace("://codeload.", "://")) if archive else pin


def is_address(text: str) -> bool:
    return (
        re.match(r"[A-Za-z][\w+.-]*://|git\+|git@|file:|[./\\~]|[A-Za-z]:[\\/]|\$\{|\{root:", text) is not None
        or re.match(r"[\w.-]+[/\\]", text) is not None
        or re.fullmatch(rf"[\w.+-]+(?:{_ENDING})(?:\[.*\])?", text) is not None
    )


def git_pin(package: str, url: str, revision: str, subdirectory: str = "") -> Pin:
    url, revision = _usable(cut(url, 4) if url.startswith("git+") else url), strip(revision)
    if UNKNOWN in revision:
        raise PinError(f"the revision of {shown(url)} depends on a value that the file does not give; write it out")
    if re.search(_BAD_REVISION, revision):
        raise PinError(f"{shown(revision)} is not a git revision; write a commit hash, a tag or a branch")
    name = repository_key(url).rpartition("/")[2]
    return Pin(
        normalised(package or name),
        "git",
        revision.lower() if len(revision) in (40, 64) and is_hash(revision) else str(revision),
        str(url),
        _subdirectory(subdirectory),
        span_of(revision or url),
        unnamed=not package,
    )


def address_pin(package: str, address: str, folder: str = "") -> Pin:
    """Read an address as pip does. A relative path starts at `folder`, and comes back relative to the tree's root."""
    fragment = address.partition("#")[2]
    address = cut(address, 0, len(address.partition("#")[0]))
    options = {key: unquote(value) for key, _, value in (part.partition("=") for part in re.split("[&#]", fragment))}
    package = package or re.split(r"[\[=<>!~]|-\d+\.", options.get("egg", ""))[0]
    subdirectory = options.get("subdirectory", "")
    if re.match(r"(?:hg|svn|bzr)\+", address):
        raise PinError(f"{shown(address)} is not in git; pin a release, an archive or a git mirror of it")
    if address.startswith(("git+", "git://", "git@")):
        return git_pin(package, *split_revision(address), subdirectory)
    hashes = tuple(f"{name}:{options[name]}" for name in ("sha256", "sha384", "sha512") if name in options)
    local = re.match(r"(?:file:/*)?(?:\$\{PROJECT_ROOT\}|\{root:uri\})/?|file:(?!/)", address)
    if local or "://" not in address:
        return path_pin(package, cut(address, local.end() if local else 0), folder)
    local = re.match(r"file://(?:localhost)?(?:/(?=\w:))?", address)
    if local and not address.lower().endswith(ARCHIVE_ENDINGS):
        return path_pin(package, cut(address, local.end()), "")
    return _archive_pin(package, _usable(address), subdirectory, hashes)


def split_revision(address: str) -> tuple[str, str]:
    """Part `URL@REVISION` at the first `@` of the path: one before the host belongs to the user's name."""
    host = re.match(r"[\w+.-]+://[^/]*|[^/:]*:", address)
    at = address.find("@", host.end() if host else 0)
    if at < 0:
        return address, ""
    if not (revision := cut(address, at + 1)):
        raise PinError(f"{shown(address)} has no revision after `@`; write one, or remove the `@`")
    return cut(address, 0, at), substitute(r"%[0-9A-Fa-f]{2}", lambda code: unquote(code[0]), revision)


def path_pin(package: str, path: str, folder: str) -> Pin:
    written = re.sub(r"\[[\w\s,.-]*\]$", "", unquote(_usable(path or ".")).replace("\\", "/"))
    place = posixpath.normpath(written if re.match(r"\w:/", written) else posixpath.join(folder, written))
    name, version = _release_in(place)
    if place.lower().endswith(ARCHIVE_ENDINGS):
        return Pin(normalised(package or name), "archive", version, place, span=span_of(path), unnamed=not package)
    name = posixpath.basename(place)
    return Pin(normalised(package or name), "path", url=place, span=span_of(path), unnamed=not package)


def _archive_pin(package: str, address: str, subdirectory: str, hashes: tuple[str, ...]) -> Pin:
    if archive := _commit_archive(address):
        name, revision = repository_key(archive["repository"]).rpartition("/")[2], group(archive, "revision")
        span = span_of(revision)
    else:
        name, revision = _release_in(unquote(address.partition("?")[0]))
        span = span_of(address)
    return Pin(
        normalised(package or name),
        "archive",
        str(revision),
        str(address),
        _subdirectory(subdirectory),
        span,
        hashes=hashes,
        unnamed=not package and not address.endswith(".whl"),
    )


def _commit_archive(address: str) -> re.Match[str] | None:
    if address.endswith(".whl") or len(address) > 2000:
        return None
    match = next(filter(None, (re.fullmatch(pattern, address) for pattern in _COMMIT_ARCHIVES)), None)
    # Download sites have folders named `archive` too, with files named NAME-VERSION.
    if match and re.search(r"-\d+\.", match["revision"]) and not re.search(_CODE_HOST, address):
        return None
    return match


def _release_in(path: str) -> tuple[str, str]:
    """The name and version in an archive's file name."""
    stem = re.sub(rf"(?:{_ENDING})$", "", path.rpartition("/")[2])
    match = re.match(r"(.+?)-(\d[^-]*)(?:-|$)", stem)
    return (match[1], match[2]) if match else (stem, "")


def _usable(address: str) -> str:
    # A token from the environment is left to git's and netrc's own credentials, and so never reaches the cache.
    address = substitute(_VARIABLE_CREDENTIALS, lambda _: "", strip(address))
    if UNKNOWN in address or "${" in address:
        raise PinError(f"{shown(address)} depends on a value that the file does not give; write it out")
    if not address or re.search(r"^-|^\w+::|://-|[\x00-\x1f\ufffd]", address):
        raise PinError(f"{shown(address)} is not an address; write a URL or a path")
    return address


def _subdirectory(text: str) -> str:
    folder = posixpath.normpath(text.replace("\\", "/").strip("/") or ".")
    if folder.split("/")[0] == ".." or UNKNOWN in folder:
        raise PinError(f"the subdirectory {shown(text)} is not inside the repository; write one that is")
    return "" if folder == "." else str(folder)
