"""From all that a project's files say to the pins in force."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.address import repository_of
from pincheck.pins.gather import Source
from pincheck.pins.narrow import admits, merged, narrowed, refined
from pincheck.pins.project import Conflict, Project

_MOST_PINS = 500
"""Of one package, because each is compared with all the others."""
_MANIFESTS_OF = {
    "uv.lock": ("pyproject.toml",),
    "poetry.lock": ("pyproject.toml",),
    "pdm.lock": ("pyproject.toml",),
    "pixi.lock": ("pixi.toml", "pyproject.toml"),
    "Pipfile.lock": ("Pipfile",),
}


def combine(project: Project, own: Sequence[Source], shared: Sequence[Source], outer: Project | None) -> Project:
    """Fill in a project's pins.

    `shared` are its workspace's files. `outer` is the project around one that only adds requirements to it.
    """
    manifests = [source for source in own if not source.manifest.is_lock]
    settings = [source for source in (*manifests, *shared) if not source.manifest.is_lock]
    # A workspace's lock takes the place of one that a member has kept.
    above = {posixpath.basename(source.path) for source in shared}
    locks = [source for source in own if source.manifest.is_lock and posixpath.basename(source.path) not in above]
    locks += [source for source in shared if source.manifest.is_lock]
    names = {
        (repository_of(pin), pin.subdirectory): pin.package
        for source in (*own, *shared)
        for pin in (*source.manifest.pins, *source.manifest.sources)
        if pin.url and not pin.unnamed and repository_of(pin)
    }
    selves = [project, *([outer] if outer else [])]

    def usable(pins: Iterable[Pin]) -> list[Pin]:
        return [_named(pin, names) for pin in pins if not any(_is_itself(pin, each) for each in selves)]

    indexes = {url.rstrip("/") for source in settings for url in source.manifest.indexes}
    locked = [(lock, _by_package(usable(_lock_pins(lock, indexes)))) for lock in locks]
    stated = [(source, pin) for source in manifests for pin in usable(_settled(source, settings))]
    beside = _by_package([*(pin for _, pin in stated), *(outer.pins if outer else ())])
    if crowd := [each[-1] for by in (beside, *dict(locked).values()) for each in by.values() if len(each) > _MOST_PINS]:
        problem = f"{crowd[0].span}: {crowd[0].package} is past the limit of {_MOST_PINS} pins; remove some"
        return replace(project, problems=(*project.problems, problem))
    limits = {source.path: _by_package(_constraints(source, settings)) for source in manifests}

    pins: list[Pin] = []
    declared: list[Pin] = []
    conflicts: list[Conflict] = []
    spent: set[tuple[str, str]] = set()
    for source, pin in stated:
        others = [other for other in beside[pin.package] if other is not pin and _holds_beside(other, pin)]
        # A lock answers to its own manifest alone, whatever other files ask for.
        if any(_is_lock_of(lock, source) and pin.package in entries for lock, entries in locked):
            others = []
        results = []
        for each in narrowed(pin, [*limits[source.path][pin.package], *others]):
            results += _under_locks(each, source, locked, beside[pin.package], conflicts, spent)
        pins += results
        if pin.kind == "range" and pin.revision and any(result.kind == "version" for result in results):
            declared.append(pin)
    for lock, entries in locked:
        rest = (pin for name, each in entries.items() if (lock.path, name) not in spent for pin in each)
        pins += [replace(pin, indirect=bool(stated) or lock in shared) for pin in rest]
    required = {pin.package for pin in pins}
    for by_package in limits.values():
        exact = (pin for each in by_package.values() for pin in each if pin.kind != "range")
        pins += [replace(pin, indirect=True) for pin in usable(exact) if pin.package not in required]
    if outer:
        pins += [pin for pin in outer.pins if pin.package not in required and not _is_itself(pin, project)]
    implied = [pair for source in manifests for pair in source.manifest.implied]
    return replace(
        project,
        pins=merged(_with_implied(pins, implied)),
        declared=merged(_with_implied(declared, implied)),
        written=tuple(dict.fromkeys(pin for _, pin in stated if pin.kind in ("git", "archive"))),
        conflicts=tuple({(c.declared.span, c.lock): c for c in conflicts}.values()),
    )


def _settled(source: Source, settings: Sequence[Source]) -> list[Pin]:
    """A manifest's pins, after the overrides and sources that `pyproject.toml` gives."""
    if not source.path.endswith("pyproject.toml"):
        return source.manifest.pins
    overrides = _by_package(pin for each in settings for pin in each.manifest.overrides)
    origins: dict[str, list[Pin]] = {}
    for each in reversed(settings):
        origins |= _by_package(each.manifest.sources)
    pins = []
    for written in source.manifest.pins:
        for pin in [replace(other, extras=written.extras) for other in overrides[written.package]] or [written]:
            pins += _from_origins(pin, origins.get(pin.package, []))
    return pins


def _from_origins(pin: Pin, origins: list[Pin]) -> list[Pin]:
    origins = [origin for origin in origins if set(origin.extras) <= set(pin.extras)]
    pins = [
        replace(pin, index=origin.index)
        if origin.kind == "range"
        else replace(
            origin,
            extras=pin.extras,
            marker=origin.marker or pin.marker,
            span=origin.span if origin.url else pin.span,
        )
        for origin in origins
    ]
    # One source under a marker leaves the other platforms to the index.
    partial = len(origins) == 1 and origins[0].marker not in ("", pin.marker)
    return [*pins, pin] if partial or not origins else pins


def _constraints(source: Source, settings: Sequence[Source]) -> list[Pin]:
    if source.path.endswith("pyproject.toml"):
        return [pin for each in settings if each.path.endswith("pyproject.toml") for pin in each.manifest.constraints]
    return source.manifest.constraints


def _lock_pins(lock: Source, indexes: set[str]) -> list[Pin]:
    # These locks name the default index too, and following that would pass over the user's mirror.
    names_every_index = lock.path.endswith(("uv.lock", ".toml"))
    return [
        replace(pin, role="lock", index="" if names_every_index and pin.index.rstrip("/") not in indexes else pin.index)
        for pin in lock.manifest.pins
    ]


def _under_locks(
    pin: Pin,
    source: Source,
    locked: Sequence[tuple[Source, dict[str, list[Pin]]]],
    siblings: list[Pin],
    conflicts: list[Conflict],
    spent: set[tuple[str, str]],
) -> list[Pin]:
    """Refine a pin by its manifest's own locks or, where it has none, by any lock that agrees with it."""
    apart = any(extra in source.manifest.unlocked for extra in pin.extras)
    paired = [(lock, entries) for lock, entries in locked if _is_lock_of(lock, source) and not apart]
    results = []
    for lock, entries in paired or locked:
        candidates = entries.get(pin.package, [])
        fitting = [entry for entry in candidates if admits(pin, entry)]
        results += [refined(pin, entry) for entry in fitting]
        if fitting or paired:
            spent.add((lock.path, pin.package))
        if fitting or not paired:
            continue
        if not candidates:
            is_omitted = pin.package in lock.manifest.omitted + source.manifest.omitted
            if not (pin.extras or pin.marker or pin.unnamed or is_omitted or lock.manifest.problems):
                conflicts.append(Conflict(pin, lock.path))
        elif not pin.marker or not any(admits(other, entry) for other in siblings for entry in candidates):
            conflicts.append(Conflict(pin, lock.path, candidates[0]))
    return results or [pin]


def _is_lock_of(lock: Source, source: Source) -> bool:
    name = posixpath.basename(lock.path)
    if name in _MANIFESTS_OF:
        return posixpath.basename(source.path) in _MANIFESTS_OF[name]
    if name.startswith("pylock."):
        return name == "pylock.toml" and source.path.endswith("pyproject.toml")
    return source.path == posixpath.splitext(lock.path)[0] + ".in"


def _holds_beside(other: Pin, pin: Pin) -> bool:
    """Whether `other` is installed wherever `pin` is."""
    in_extras = not other.extras or (bool(pin.extras) and set(pin.extras) <= set(other.extras))
    return in_extras and other.marker in ("", pin.marker)


def _named(pin: Pin, names: dict[tuple[str, str], str]) -> Pin:
    name = names.get((repository_of(pin), pin.subdirectory)) if pin.unnamed else None
    return replace(pin, package=name, unnamed=False) if name else pin


def _is_itself(pin: Pin, project: Project) -> bool:
    return pin.package == project.name or (pin.kind == "path" and pin.url == (project.root or "."))


def _with_implied(pins: list[Pin], implied: list[tuple[str, str]]) -> list[Pin]:
    outer_extras = defaultdict(list)
    for outer, inner in implied:
        outer_extras[inner].append(outer)
    closures: dict[tuple[str, ...], tuple[str, ...]] = {}
    for extras in {pin.extras for pin in pins}:
        found, waiting = dict.fromkeys(extras), list(extras)
        for extra in waiting:
            waiting += [outer for outer in outer_extras[extra] if outer not in found]
            found |= dict.fromkeys(outer_extras[extra])
        closures[extras] = tuple(found)
    return [replace(pin, extras=closures[pin.extras]) for pin in pins]


def _by_package(pins: Iterable[Pin]) -> dict[str, list[Pin]]:
    found = defaultdict(list)
    for pin in pins:
        found[pin.package].append(pin)
    return found
