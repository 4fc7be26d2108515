"""One file's manifest, together with the requirements files that it names."""

from msgspec import Struct
from msgspec.structs import replace

from pincheck.model.pin import Pin
from pincheck.pins.manifest import Manifest
from pincheck.pins.reader import Reader


class Source(Struct, frozen=True, eq=False):
    path: str
    manifest: Manifest
    """Holds the included files' pins and problems too."""
    included: frozenset[str] = frozenset()


def gather(reader: Reader, path: str, form: str, extras: tuple[str, ...] = ()) -> Source:
    top = reader.manifest(path, form)
    pins = _in_extras(top.pins, extras)
    constraints, problems, notes = list(top.constraints), list(top.problems), list(top.notes)
    waiting = [replace(include, extras=include.extras or extras) for include in top.includes]
    manifests = [top]
    seen = {(path, extras, False)}
    for include in waiting:
        if (key := (include.path, include.extras, include.constrains)) in seen:
            continue
        seen.add(key)
        if not reader.digest(include.path):
            if _is_elsewhere(reader, include.path):
                notes.append(f"{include.span}: the pins in {include.path} were not read: it is outside the project")
            else:
                problems.append(f"{include.span}: {include.path} does not exist; add it, or correct the name")
            continue
        inner = reader.manifest(include.path, "requirements")
        manifests.append(inner)
        if include.constrains:
            constraints += inner.pins
        else:
            pins += _in_extras(inner.pins, include.extras)
        problems += inner.problems
        notes += inner.notes
        waiting += [
            replace(deeper, extras=include.extras, constrains=include.constrains or deeper.constrains)
            for deeper in inner.includes
        ]
    pins = _with_indexes(pins, manifests)
    whole = replace(top, pins=pins, constraints=constraints, problems=problems, notes=notes)
    return Source(path, whole, frozenset(name for name, _, _ in seen if name != path))


def _in_extras(pins: list[Pin], extras: tuple[str, ...]) -> list[Pin]:
    return [replace(pin, extras=pin.extras or extras) for pin in pins] if extras else list(pins)


def _with_indexes(pins: list[Pin], manifests: list[Manifest]) -> list[Pin]:
    index = next((each.index for each in manifests if each.index), "")
    extra = tuple(dict.fromkeys(url for each in manifests for url in each.extra_indexes))
    links = tuple(dict.fromkeys(url for each in manifests for url in each.find_links))
    if not (index or extra or links):
        return pins
    return [
        pin if pin.url else replace(pin, index=pin.index or index, extra_indexes=extra, find_links=links)
        for pin in pins
    ]


def _is_elsewhere(reader: Reader, path: str) -> bool:
    outside = path.startswith(("../", "/")) or ":" in path or "$" in path
    return outside or any(path.startswith(folder + "/") for folder in reader.tree.submodules())
