"""Signatures at a revision, as text and JSON."""

from collections.abc import Iterator, Mapping

from pincheck.model.definition import Definition
from pincheck.model.signature import Kind, Parameter
from pincheck.reports import json
from pincheck.reports.view import View, page

_CALLABLE = ("class", "function", "method", "static")


def as_json(symbols: Mapping[str, Definition], missing: list[str]) -> str:
    return json.document(symbols={name: _symbol(found) for name, found in symbols.items()}, missing=missing)


def as_text(symbols: Mapping[str, Definition], view: View) -> str:
    return page(
        line
        for name, definition in symbols.items()
        for text in _forms(name, definition, view)
        for line in view.hang(f"{definition.kind:<9}", text, "frame", indent=13)
    )


def _forms(name: str, definition: Definition, view: View) -> Iterator[str]:
    for signature in definition.signatures:
        span = signature.span or definition.span
        yield signature.render(name) + (f"  {span}" if span and view.verbose else "")
    if definition.signatures:
        return
    if definition.kind in _CALLABLE:
        yield f"{name}  (parameters unknown)"
    elif definition.kind == "alias":
        yield f"{name} = {definition.type}"
    else:
        yield name if definition.value is None else f"{name} = {definition.value}"


def _symbol(definition: Definition) -> dict[str, object]:
    return {
        "kind": definition.kind,
        "signatures": [{"parameters": list(map(_parameter, one.parameters))} for one in definition.signatures],
        "bases": definition.bases,
        "type": definition.type,
        "value": definition.value,
        **(json.place(definition.span) if definition.span else {}),
    }


def _parameter(parameter: Parameter) -> dict[str, object]:
    kind = "positional-or-keyword" if parameter.kind == Kind.EITHER else parameter.kind.name.lower().replace("_", "-")
    return {
        "name": parameter.starred_name,
        "kind": kind,
        "default": parameter.default,
        "type": parameter.type,
        "hint": parameter.hint,
    }
