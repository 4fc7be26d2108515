"""Definitions as rule files write them, such as `function(dst, src, size=0) -> pkg.Event`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import cast, get_args

from msgspec.structs import replace

from pincheck.model.definition import Definition, DefinitionKind
from pincheck.model.errors import NoVerdictError
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Formal, FunctionDef, Literal
from pincheck.rules.book import SNAPSHOT
from pincheck.rules.schema import Known, Names, Symbols, each
from pincheck.settings.names import suggestion

UNKNOWN_ENTRY = "unknown"
_KINDS = get_args(DefinitionKind)
_DOTTED = re.compile(r"[\w.]+")
_ENTRY = re.compile(
    r"(?P<open>open )?(?P<kind>\w+) *(?P<parameters>\(.*\))?"
    r"(?: *-> *(?P<type>[\w.]+))?(?: *< *(?P<bases>[\w., ]+))?(?: *= *(?P<value>.+))?",
    re.DOTALL,
)


def parse_definition(entry: Names) -> Definition:
    """A list holds overloads. Raises ValueError with the cause."""
    matches = [_ENTRY.fullmatch(text.strip()) for text in each(entry)]
    found = [match for match in matches if match]
    if not found or len(found) < len(matches):
        raise ValueError('write a kind and what it takes, such as "function(dst, src)"')
    first = found[0]
    if first["kind"] == UNKNOWN_ENTRY:
        return Definition("constant")
    if first["kind"] not in _KINDS:
        raise ValueError(f"there is no kind `{first['kind']}`. {suggestion(first['kind'], _KINDS)}")
    signatures = tuple(Signature(_parameters(m["parameters"]), m["type"] or "") for m in found if m["parameters"])
    bases = tuple((first["bases"] or "").replace(",", " ").split())
    kind = cast(DefinitionKind, first["kind"])
    return Definition(kind, signatures, bases, "" if signatures else first["type"] or "", first["value"])


def write_definition(definition: Definition, *, is_open: bool = False) -> Names:
    """A signature that a `def` cannot write counts as not known."""
    kind = "open " * is_open + definition.kind
    overloads = tuple(dict.fromkeys(kind + _written(signature) for signature in definition.signatures))
    with suppress(ValueError):
        parse_definition(overloads)
        return overloads if len(overloads) > 1 else overloads[0]
    value = f" = {definition.value}" * (definition.value is not None)
    return kind + f" -> {definition.type}" * bool(_DOTTED.fullmatch(definition.type)) + value


def _written(signature: Signature) -> str:
    parameters = []
    for parameter in signature.parameters:
        name = parameter.label if parameter.label.isidentifier() else "_"
        typed = f"{name}: {parameter.type!r}" if parameter.type and parameter.name is None else name
        default = parameter.default and (parameter.default if _is_expression(parameter.default) else "...")
        parameters.append(Parameter(typed, parameter.kind, default))
    returns = f" -> {signature.returns}" * bool(_DOTTED.fullmatch(signature.returns))
    return Signature(tuple(parameters)).render("") + returns


@lru_cache(maxsize=1 << 12)
def _is_expression(text: str) -> bool:
    return PythonFile("rule.py", f"f(a={text})".encode()).outline.error is None and "#" not in text


@lru_cache(maxsize=1 << 12)
def _parameters(text: str) -> tuple[Parameter, ...]:
    file = PythonFile("rule.py", f"def f{text}: ...".encode())
    function = next(iter(file.outline.statements), None)
    if file.outline.error is not None or not isinstance(function, FunctionDef):
        raise ValueError("write its parameters as a Python `def` does")
    return tuple(_parameter(file, formal) for formal in file.header(function).formals)


def _parameter(file: PythonFile, formal: Formal) -> Parameter:
    default = None if formal.default is None else file.text(formal.default)
    written = formal.annotation.value if isinstance(formal.annotation, Literal) else ""
    parameter = Parameter(formal.name, formal.kind, default, type=str(written))
    is_unnamed = formal.name == "_" or (formal.kind == Kind.POSITIONAL_ONLY and written)
    return replace(parameter, name=None, hint=formal.name * (formal.name != "_")) if is_unnamed else parameter


class Listed:
    """The declarations of a table of symbols. A module that is only implied by the names below it is open."""

    def __init__(self, symbols: Symbols) -> None:
        self._symbols = symbols
        self._members: dict[str, dict[str, None]] = {}
        for symbol in symbols:
            while symbol:
                symbol, _, name = symbol.rpartition(".")
                self._members.setdefault(symbol, {})[name] = None

    def find(self, name: str) -> Definition | None:
        if name in self._symbols:
            return parse_definition(self._symbols[name])
        return Definition("module") if name in self._members else None

    def members(self, name: str) -> Iterable[str]:
        return self._members.get(name, ())

    def is_open(self, name: str) -> bool:
        return name not in self._symbols or each(self._symbols[name])[0].startswith("open ")


class Recorded(Listed):
    """A snapshot's declarations. It was not asked of other names, so it must not call them absent."""

    def __init__(self, known: Known, package: str) -> None:
        super().__init__(known.symbols)
        self._absent, self._package = {*known.absent, *known.keywords}, package

    def find(self, name: str) -> Definition | None:
        if name in self._symbols:
            return super().find(name)
        if name in self._absent or is_special(name):
            return None
        raise NoVerdictError(
            f"{SNAPSHOT} does not hold {name}. Run `pincheck snapshot` where {self._package} can be reached."
        )


def is_special(symbol: str) -> bool:
    """The evaluator asks every class and module for these."""
    return symbol.rpartition(".")[2].startswith("__") and not is_keyword(symbol)


def is_keyword(name: str) -> bool:
    """`pkg.f(key=)` stands for a keyword that goes into `**kwargs`, where only the body shows what becomes of it."""
    return name.endswith("=)")
