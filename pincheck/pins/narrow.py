"""How two pins of one package bear on each other."""

from collections.abc import Iterable
from urllib.parse import unquote

from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.address import is_hash, repository_key, same_commit


def allows(specifier: str, version: str) -> bool:
    if specifier in ("", f"=={version}"):
        return True
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        return SpecifierSet(specifier).contains(version, prereleases=True)
    except InvalidSpecifier:
        return False


def admits(declared: Pin, locked: Pin) -> bool:
    """Whether a lock's entry is one that the manifest's pin could have given."""
    if declared.kind in ("range", "version"):
        if locked.kind != "version":
            return declared.kind == "range" or locked.kind == "archive"
        return allows(declared.revision if declared.kind == "range" else f"=={declared.revision}", locked.revision)
    if declared.kind == "git":
        if locked.kind != "git" or repository_key(declared.url) != repository_key(locked.url):
            return False
        if same_commit(declared.revision, locked.revision):
            return True
        if locked.requested and not is_hash(locked.requested):
            return not declared.revision or same_commit(declared.revision, locked.requested)
        return not is_hash(declared.revision) or (
            len(declared.revision) < 40 and declared.revision == locked.requested and not is_hash(locked.revision)
        )
    if declared.kind == "archive":
        if locked.kind == "version":
            return declared.revision == locked.revision
        return locked.kind == "archive" and _file_of(declared) == _file_of(locked)
    return locked.kind == "path"


def refined(declared: Pin, locked: Pin) -> Pin:
    """The lock's revision, for the extras that the manifest gives. An exact pin stays where the manifest writes it."""
    if declared.kind in ("path", "archive") or declared.revision == locked.revision:
        return replace(declared, hashes=declared.hashes or locked.hashes, index=declared.index or locked.index)
    if declared.kind == "git" and is_hash(declared.revision):
        return declared
    return replace(
        locked,
        package=declared.package,
        extras=declared.extras,
        marker=locked.marker or declared.marker,
        url=declared.url if declared.kind == "git" else locked.url,
        subdirectory=locked.subdirectory or declared.subdirectory,
        requested=locked.requested or (declared.revision if declared.kind == "git" else ""),
        index=declared.index or locked.index,
        extra_indexes=declared.extra_indexes or locked.extra_indexes,
        find_links=declared.find_links or locked.find_links,
        indirect=False,
    )


def narrowed(pin: Pin, others: Iterable[Pin]) -> list[Pin]:
    """A range under other pins that hold beside it: each exact pin that it admits, or else the common range."""
    if pin.kind != "range":
        return [pin]
    others = list(others)
    exact = [other for other in others if other.kind != "range" and admits(pin, other)]
    if exact:
        return [refined(pin, other) for other in exact]
    for other in others:
        if other.kind == "range" and other.revision and (not other.marker or other.marker == pin.marker):
            clauses = dict.fromkeys(filter(None, [*pin.revision.split(","), *other.revision.split(",")]))
            common = ",".join(clauses)
            if not pin.revision:
                pin = replace(pin, revision=other.revision, span=other.span)
            elif set(clauses) == set(other.revision.split(",")):
                pin = replace(pin, revision=other.revision)
            elif common != pin.revision and _is_satisfiable(common):
                pin = replace(pin, revision=common)
    return [pin]


def merged(pins: Iterable[Pin]) -> tuple[Pin, ...]:
    """Equal pins as one, where the first is written, with their extras joined."""
    found: dict[tuple[str, ...], Pin] = {}
    for pin in pins:
        key = _source_key(pin)
        first = found.setdefault(key, pin)
        if first is pin or (pin.indirect and not first.indirect):
            continue
        if first.indirect and not pin.indirect:
            found[key] = pin
            continue
        markers = dict.fromkeys([*first.marker.split(" or "), *pin.marker.split(" or ")])
        found[key] = replace(
            first,
            extras=tuple(dict.fromkeys(first.extras + pin.extras)) if first.extras and pin.extras else (),
            marker="" if "" in markers else " or ".join(markers),
            hashes=tuple(dict.fromkeys(first.hashes + pin.hashes)),
            index=first.index or pin.index,
        )
    return tuple(found.values())


def _source_key(pin: Pin) -> tuple[str, ...]:
    revision = ",".join(sorted(pin.revision.split(","))) if pin.kind == "range" else pin.revision
    return pin.package, pin.kind, revision, repository_key(pin.url) if pin.kind == "git" else pin.url, pin.subdirectory


def _file_of(pin: Pin) -> str:
    return unquote(pin.url.partition("?")[0].rpartition("/")[2])


def _is_satisfiable(specifier: str) -> bool:
    from packaging.specifiers import SpecifierSet

    return not SpecifierSet(specifier).is_unsatisfiable()
