"""Binds a call's arguments to a signature's parameters, as Python does."""

from typing import Literal

from msgspec import Struct

from pincheck.model.signature import STARRED, Kind, Signature

FaultKind = Literal["unknown-keyword", "positional-only", "duplicate", "too-many", "missing"]


class Shape(Struct, frozen=True):
    """What a call passes."""

    positional: int
    keywords: tuple[str, ...] = ()
    possible: frozenset[str] = frozenset()
    """The keywords that it passes on some paths only."""
    more_positional: bool = False
    more_keywords: bool = False


class Fault(Struct, frozen=True):
    kind: FaultKind
    argument: int | str | None = None
    """The position or the keyword at fault."""
    missing: tuple[str, ...] = ()


class Binding(Struct, frozen=True):
    places: dict[int | str, int]
    """The index of the parameter that takes each position and keyword."""
    faults: tuple[Fault, ...]


def bind(signature: Signature, shape: Shape) -> Binding:
    key = id(signature), shape
    if key not in _known:
        if len(_known) > _MOST_KNOWN:
            _known.clear()
        _known[key] = _bind(signature, shape), signature
    return _known[key][0]


_known: dict[tuple[int, Shape], tuple[Binding, Signature]] = {}
"""By identity, as hashing a signature costs as much as binding. Each entry keeps its signature alive."""
_MOST_KNOWN = 50_000


def _bind(signature: Signature, shape: Shape) -> Binding:
    parameters = signature.parameters
    positional = [index for index, p in enumerate(parameters) if p.kind <= Kind.EITHER]
    rest = {p.kind: index for index, p in enumerate(parameters) if p.kind in STARRED}
    places: dict[int | str, int] = dict(enumerate(positional[: shape.positional]))
    faults: list[Fault] = []
    if Kind.VAR_POSITIONAL in rest:
        places.update(dict.fromkeys(range(len(positional), shape.positional), rest[Kind.VAR_POSITIONAL]))
    elif shape.positional > len(positional):
        faults.append(Fault("too-many", len(positional)))

    filled = set(places.values())
    named = {p.name: index for index, p in enumerate(parameters) if p.kind in (Kind.EITHER, Kind.KEYWORD_ONLY)}
    for keyword in shape.keywords:
        index = named.get(keyword, rest.get(Kind.VAR_KEYWORD))
        if index is not None and not (keyword in named and index in filled):
            places[keyword] = index
        elif keyword not in shape.possible:
            by_position = any(p.name == keyword and p.kind == Kind.POSITIONAL_ONLY for p in parameters)
            kind: FaultKind = "positional-only" if by_position else "unknown-keyword"
            faults.append(Fault(kind if index is None else "duplicate", keyword))

    filled = set(places.values())
    missing = tuple(
        p.label or f"#{index + 1}"
        for index, p in enumerate(parameters)
        if p.default is None
        and index not in filled
        and index not in rest.values()
        and not (shape.more_positional and p.kind <= Kind.EITHER)
        and not (shape.more_keywords and p.kind != Kind.POSITIONAL_ONLY)
    )
    if missing:
        faults.append(Fault("missing", None, missing))
    return Binding(places, tuple(faults))
