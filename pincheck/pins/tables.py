"""Dependencies written as tables, whose keys uv, Poetry, PDM, Pipenv and pixi largely share."""

from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.address import PinError, address_pin, git_pin, path_pin, split_revision
from pincheck.pins.data import Table, string
from pincheck.pins.located import cut, span_of, strip
from pincheck.pins.manifest import Draft
from pincheck.pins.requirement import release_pin
from pincheck.settings.names import normalised

_REVISION_KEYS = ("rev", "ref", "tag", "branch")


def source_pin(name: str, entry: Table, draft: Draft) -> Pin | None:
    """The repository, archive or path that a table names. None if it means a release."""
    for key in (*_REVISION_KEYS, "git", "url", "path", "version"):
        if not isinstance(entry.get(key, ""), str):
            raise PinError(f"`{key}` of {name} must be a string; put it in quotes")
    subdirectory = string(entry, "subdirectory")
    if address := string(entry, "git"):
        url, revision = split_revision(cut(address, 0, len(address.partition("#")[0])))
        return git_pin(name, url, string(entry, *_REVISION_KEYS) or revision, subdirectory)
    if other := next((system for system in ("hg", "svn", "bzr") if system in entry), ""):
        raise PinError(f"{name} is in {other}, not in git; pin a release, an archive or a git mirror of it")
    if address := string(entry, "url", "file"):
        pin = address_pin(name, address, draft.folder)
        return replace(pin, subdirectory=str(subdirectory) or pin.subdirectory)
    if path := string(entry, "path"):
        return path_pin(name, path, draft.folder)
    return None


def table_pin(name: str, entry: object, draft: Draft) -> Pin:
    """`name = "SPECIFIER"` or `name = {...}`, where `*` allows any release."""
    if isinstance(entry, dict):
        pin = source_pin(name, entry, draft) or table_pin(name, entry.get("version", "*"), draft)
        return replace(pin, marker=str(string(entry, "markers", "env-markers")))
    if not isinstance(entry, str):
        raise PinError(f"{name} must be a string or a table; put its version in quotes")
    specifier = strip(entry)
    if specifier[:1].isdigit() and "*" not in specifier:
        return replace(release_pin(name, f"=={specifier}"), span=span_of(specifier))
    return release_pin(name, "" if specifier == "*" else specifier, whole=entry)


def locked_release(package: Table) -> Pin:
    name, version = string(package, "name"), string(package, "version")
    if not name or not version:
        raise PinError("a locked package has no name or no version; write the lock again")
    return Pin(normalised(name), "version", release_pin(name, f"=={version}").revision, span=span_of(version))
