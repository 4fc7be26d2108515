"""The parameters of a PyO3 function. `text_signature` is only documentation, and is not evidence."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from pincheck.bindings.builds.target import string_at
from pincheck.bindings.literals import python_literal
from pincheck.bindings.rust.crates import Crate, Item
from pincheck.bindings.rust.items import attributed, own_name, path_of
from pincheck.bindings.rust.tokens import Tokens, name_in, separated, spelled, string_in
from pincheck.bindings.syntax import field, field_text, text_of
from pincheck.model.signature import Kind, Parameter

# From this release, a trailing `Option` is required like any other parameter.
_EXPLICIT_OPTIONS = (0, 24)
_OPTIONS = ("name", "signature", "text_signature", "pass_module", "crate", "warn", "constructor")
_WRAPPED = re.compile(r'(?:Some|String::from|[A-Z]\w*(?=\([-\d"\']))\((.*)\)|(".*")\.(?:to_string|to_owned|into)\(\)')
_EMPTY = {"String::new()": "''", "Vec::new()": "[]", "vec![]": "[]", "HashMap::new()": "{}"}

# A name with its stars, or a marker, and its default.
_Listed = tuple[str, str | None]


def parameters_of(function: Item, has_receiver: bool) -> tuple[Parameter, ...] | None:
    """A receiver is `self` however it is spelled, or the class, or the module."""
    declared = _declared(function, has_receiver)
    if declared is None or not function.attributes.are_known:
        return None
    options = function.attributes.options("pyfunction", "pyfn")
    if "signature" in options:
        written = options["signature"][0].inside if options["signature"] else None
        return None if written is None else _arranged(declared, list(map(_listed, separated(written))))
    lists = function.attributes.lists
    legacy = [item for item in (*lists.get("args", ()), *lists.get("pyfunction", ())) if item[0].text not in _OPTIONS]
    if legacy:
        declared = _with_legacy(declared, legacy)
    if declared is None or not (legacy or _has_implicit_options(function.module.crate)):
        return declared
    optional = list(declared)
    is_trailing = True
    for index, parameter in reversed(list(enumerate(declared))):
        if parameter.default is None and parameter.kind not in (Kind.VAR_POSITIONAL, Kind.VAR_KEYWORD):
            is_option = path_of(parameter.type)[-1:] == ["Option"]
            is_trailing &= is_option or parameter.kind == Kind.KEYWORD_ONLY
            optional[index] = replace(parameter, default="None" if is_option and is_trailing else None)
    return tuple(optional)


def variant_fields(variant: Item) -> list[Parameter]:
    """Of an enum's variant that holds data. Those without a name go by `_0`, `_1` and so on."""
    nodes = [node for node, _ in attributed(variant.code, field(variant.node, "body"))]
    return [Parameter(own_name(node) if node.type == "field_declaration" else f"_{n}") for n, node in enumerate(nodes)]


def variant_parameters(variant: Item) -> tuple[Parameter, ...] | None:
    fields, written = variant_fields(variant), variant.attributes.options().get("constructor")
    if "cfg" in text_of(variant.node):
        return None
    return _arranged(fields, list(map(_listed, separated(written[0].inside or ())))) if written else tuple(fields)


def _default(text: str) -> str:
    """A literal in `Some`, in a conversion or in a newtype stands for itself."""
    inner = text
    while len(inner) < 1000 and (wrapped := _WRAPPED.fullmatch(inner)):
        inner = wrapped[1] or wrapped[2] or ""
    return _EMPTY.get(inner) or python_literal(inner, leading_zero_is_octal=False) or text or "..."


def _declared(function: Item, has_receiver: bool) -> tuple[Parameter, ...] | None:
    listed = field(function.node, "parameters")
    if listed is None or listed.has_error:
        return None
    parameters = []
    for node, attributes in list(attributed(function.code, listed))[has_receiver:]:
        name = re.sub(r"^(?:mut |ref )*(?:r#)?", "", field_text(node, "pattern"))
        written = field_text(node, "type")
        if path_of(written)[-1:] == ["Python"] or "cancel_handle" in attributes.options():
            continue
        if not name.isidentifier() or "cfg" in attributes:
            return None
        parameters.append(Parameter(name, type=written))
    return tuple(parameters)


def _listed(item: Tokens) -> _Listed:
    texts = [token.text for token in item]
    default = _default(spelled(item[texts.index("=") + 1 :])) if "=" in texts else None
    end = next((index for index, text in enumerate(texts) if text in (":", "=")), len(texts))
    return "".join(text.removeprefix("r#") for text in texts[:end]), default


def _arranged(declared: Sequence[Parameter], listed: Sequence[_Listed]) -> tuple[Parameter, ...] | None:
    by_name = {parameter.name: parameter for parameter in declared}
    parameters: list[Parameter] = []
    kind = Kind.EITHER
    for written, default in listed:
        name = written.lstrip("*")
        if written == "/":
            parameters = [replace(parameter, kind=Kind.POSITIONAL_ONLY) for parameter in parameters]
        elif name:
            if name not in by_name:
                return None
            own_kind = {"*": Kind.VAR_POSITIONAL, "**": Kind.VAR_KEYWORD}.get(written[: -len(name)], kind)
            parameters.append(replace(by_name.pop(name), kind=own_kind, default=default))
        kind = Kind.KEYWORD_ONLY if written.startswith("*") else kind
    return None if by_name else tuple(parameters)


def _with_legacy(declared: Sequence[Parameter], items: Sequence[Tokens]) -> tuple[Parameter, ...] | None:
    """`#[args(a = "1", rest = "*")]` quotes its values, and need not list every parameter."""
    listed: list[_Listed] = []
    for item in items:
        name, value = name_in(item[:1]), spelled(item[2:])
        value = string_in(value) or value
        listed.append((value + name, None) if value in ("*", "**") else (name, _default(value) if value else None))
    named = {name.lstrip("*") for name, _ in listed}
    unlisted: list[_Listed] = [(str(parameter.name), None) for parameter in declared if parameter.name not in named]
    arranged = _arranged(declared, [*unlisted, *listed])
    order = {parameter.name: index for index, parameter in enumerate(declared)}
    return arranged and tuple(sorted(arranged, key=lambda parameter: (parameter.kind, order[parameter.name])))


def _has_implicit_options(crate: Crate) -> bool:
    """Where the release is not known, the reading that accepts more calls."""
    version = re.search(r"(\d{1,9})\.(\d{1,9})", string_at(crate.requirement("pyo3")[1], "version"))
    return not version or (int(version[1]), int(version[2])) < _EXPLICIT_OPTIONS
