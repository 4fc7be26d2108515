"""The known signatures that stand in for a revision whose source is out of reach."""

import re
from collections.abc import Mapping

from pincheck import cache
from pincheck.api.provider import Provider
from pincheck.engine.shelf import Opened, Revision, Shelf
from pincheck.model.address import redact
from pincheck.model.definition import Declarations
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.rules.book import SNAPSHOT
from pincheck.rules.schema import Known, RuleFile, each
from pincheck.rules.symbols import Listed, Recorded
from pincheck.settings.names import normalised
from pincheck.sources.memory import MemoryTree

_HASH = re.compile(r"[0-9a-fA-F]{7,64}")


def stand_in(shelf: Shelf, revision: Revision, error: NoVerdictError) -> Opened | NoVerdictError:
    """For a source that could not be opened."""
    try:
        found = known_for(shelf, revision)
    except NoVerdictError:
        return error
    if found is None and shelf.offline and SNAPSHOT in shelf.rules.files_of(revision.pin.package):
        return NoVerdictError(f"{error} {SNAPSHOT} was written for another pin; `pincheck snapshot` renews it.")
    return found if found and (shelf.offline or not _is_reachable(shelf, revision.pin)) else error


def _is_reachable(shelf: Shelf, pin: Pin) -> bool:
    """If so, the error stands: the revision is gone, or a download does not match its hash."""
    try:
        if pin.kind == "git":
            shelf.store.remote(pin).refs()
        else:
            shelf.store.releases(pin.package, pin.index, pin.extra_indexes, pin.find_links)
    except NoVerdictError:
        return False
    return True


def known_for(shelf: Shelf, revision: Revision) -> Opened | None:
    """Only `--offline` lets a table stand for a pin that may have moved on."""
    pin = revision.pin
    if not (shelf.offline or _is_exact(pin)):
        return None
    for name, file in shelf.rules.files_of(pin.package).items():
        for known in file.known:
            if normalised(known.package or pin.package) == pin.package and (found := _match(shelf, revision, known)):
                listed = Recorded(known, pin.package) if known.pins else Listed(known.symbols)
                key = cache.digest(shelf.rules.texts[name] + ascii(file.known.index(known)).encode())
                version = known.version or (found if pin.kind in ("version", "range") else "")
                return Opened(declared_provider(pin.package, listed, key, version), found, "rules", known)
    return None


def _is_exact(pin: Pin) -> bool:
    return pin.kind == "version" or (pin.kind == "git" and bool(_HASH.fullmatch(pin.revision)))


def _match(shelf: Shelf, revision: Revision, known: Known) -> str:
    """The revision, in as many digits as are known."""
    pin, revisions = revision.pin, each(known.revisions)
    if known.pins:
        return revisions[0] if spelling(shelf, revision) in each(known.pins) else ""
    if pin.patches or pin.subdirectory or not _is_exact(pin):
        return ""
    same = (r for r in revisions if (_same_commit(r, pin.revision) if pin.kind == "git" else r == pin.revision))
    return next((max(each_revision, pin.revision, key=len) for each_revision in same), "")


def _same_commit(one: str, other: str) -> bool:
    short, long = sorted((one.lower(), other.lower()), key=len)
    return bool(_HASH.fullmatch(short)) and long.startswith(short)


def known_at(file: RuleFile, revision: str) -> Known | None:
    found = (k for k in file.known if any(r == revision or _same_commit(r, revision) for r in each(k.revisions)))
    return next(found, None)


def spelling(shelf: Shelf, revision: Revision) -> str:
    """A pin as a snapshot records it. A digest stands for all else that decides its content."""
    pin = revision.pin
    details: Mapping[str, object] = {
        "url": "" if _is_exact(pin) else redact(pin.url),
        "places": [redact(place) for place in (pin.index, *pin.extra_indexes, *pin.find_links) if place],
        "hashes": sorted(pin.hashes),
        "subdirectory": pin.subdirectory,
        "patches": [shelf.tree_at(revision.commit).digest(path) for path in pin.patches],
        "python": shelf.python if pin.kind == "range" else "",
    }
    rest = f" #{cache.digest(ascii(details).encode())[:12]}" if any(details.values()) else ""
    return f"{revision.end if pin.kind == 'range' else pin.kind} {pin.revision}".strip() + rest


def declared_provider(package: str, declarations: Declarations, key: str, version: str = "") -> Provider:
    """`key` is equal only for equal declarations."""

    def module(name: str) -> Declarations | None:
        found = declarations.find(name)
        return declarations if found and found.kind == "module" else None

    roots = dict.fromkeys(declarations.members(""), ())
    return Provider(package, MemoryTree({"key": key}), roots, version=version, is_built=False, compiled=module)
