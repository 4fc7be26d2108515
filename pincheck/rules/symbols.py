"""Definitions as rule files write them, such as `function(dst, src, size=0) -> pkg.Event`."""

import re
from collections.abc import Iterable
from typing import cast, get_args

from msgspec.structs import replace

from pincheck.model.definition import Definition, DefinitionKind
from pincheck.model.signature import Parameter, Signature
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Formal, FunctionDef, Literal
from pincheck.rules.schema import Names, Symbols, each
from pincheck.settings.names import suggestion

_KINDS = get_args(DefinitionKind)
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
    if first["kind"] not in _KINDS:
        raise ValueError(f"there is no kind `{first['kind']}`. {suggestion(first['kind'], _KINDS)}")
    signatures = tuple(Signature(_parameters(m["parameters"]), m["type"] or "") for m in found if m["parameters"])
    bases = tuple((first["bases"] or "").replace(",", " ").split())
    kind = cast(DefinitionKind, first["kind"])
    return Definition(kind, signatures, bases, "" if signatures else first["type"] or "", first["value"])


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
    return replace(parameter, name=None) if formal.name == "_" else parameter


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
