"""The stand-ins of a test run, and the fixture that lends them to one test."""

import ast
import builtins
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any, cast
from unittest.mock import MagicMock

from msgspec.structs import replace

from pincheck.engine.pinned import PinnedApi
from pincheck.model.definition import Definition
from pincheck.model.signature import Kind, Parameter, Signature
from pincheck.testing.fakes import FakeFunction, fake_class, fake_module

_PROTOCOLS = "enter exit aenter aexit call iter len getitem setitem delitem contains"
_SPECIAL = frozenset(f"__{name}__" for name in _PROTOCOLS.split()) | {"__version__"}


class StandIns:
    """One object for each name in the whole run, because code that has imported one keeps it."""

    def __init__(self, root: Path) -> None:
        self.api = PinnedApi(root)
        self._made: dict[str, Any] = {}
        self._functions: list[FakeFunction] = []

    def reset(self) -> None:
        for function in self._functions:
            function.reset()
        for name, made in list(self._made.items()):
            if isinstance(made, ModuleType):
                self._module(made)
            elif isinstance(made, MagicMock):
                del self._made[name]

    def member(self, owner: str, name: str) -> Any:
        symbol = f"{owner}.{name}".lstrip(".")
        if symbol not in self._made:
            is_asked_by_tools = name.startswith("__") and name not in _SPECIAL
            if is_asked_by_tools or (definition := self.api.definition(symbol)) is None:
                raise AttributeError(f"{owner} has no attribute {name!r} at its pin")
            self._made[symbol] = self._make(symbol, definition)
        return self._made[symbol]

    def _make(self, symbol: str, definition: Definition) -> Any:
        if definition.kind in ("module", "class", "enum"):
            home = self.api.home(symbol)
            if home not in self._made:
                is_module = definition.kind == "module"
                self._made[home] = self._module(ModuleType(home)) if is_module else self._class(symbol, definition)
            return self._made[home]
        if definition.kind in ("function", "method", "static") or definition.signatures:
            return self._function(symbol, definition)
        with suppress(ValueError, SyntaxError):
            return ast.literal_eval(definition.value or "")
        return MagicMock(name=symbol)

    def _function(self, symbol: str, definition: Definition) -> FakeFunction:
        result = partial(self._result, symbol, {signature.returns for signature in definition.signatures})
        self._functions.append(FakeFunction(symbol, definition.signatures, result, self.api.is_async(symbol)))
        return self._functions[-1]

    def _result(self, symbol: str, classes: set[str]) -> Any:
        owner, _, name = symbol.rpartition(".")
        if name in ("__exit__", "__aexit__", "__iter__"):  # A mock would swallow the test's failure, or never end.
            return iter(()) if name == "__iter__" else None
        returned = owner if name in ("__enter__", "__aenter__") else min(classes) if len(classes) == 1 else ""
        cls = self.member(*returned.rsplit(".", 1)) if returned.startswith(f"{symbol.partition('.')[0]}.") else None
        return cast(Any, cls).__new__(cls) if isinstance(cls, type) else MagicMock(name=f"{symbol}()")

    def _module(self, module: ModuleType) -> ModuleType:
        fake_module(module, partial(self.member, module.__name__), partial(self.api.names, module.__name__))
        return module

    def _class(self, symbol: str, definition: Definition) -> type:
        top = symbol.partition(".")[0]
        bases: list[type] = []
        for base in definition.bases:
            with suppress(AttributeError):
                bases += [self.member(*base.rsplit(".", 1))] if base.partition(".")[0] == top else []
        outside = (getattr(builtins, base.removeprefix("builtins."), None) for base in self.api.outside_bases(symbol))
        errors = [base for base in outside if isinstance(base, type) and issubclass(base, BaseException)]
        bases += [base for base in errors if not any(issubclass(known, base) for known in bases)]
        names = [name for name in self.api.names(symbol) if not name.startswith("__") or name in _SPECIAL]
        if errors and not definition.signatures:
            definition = replace(definition, signatures=(Signature((Parameter("args", Kind.VAR_POSITIONAL),)),))
        return fake_class(symbol, tuple(bases), self._function(symbol, definition), partial(self.member, symbol), names)


class Pinned:
    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._hidden: dict[str, ModuleType] = {}
        self._tops: set[str] = set()

    def fake(self, name: str) -> Any:
        """A stand-in for a pinned module. For this test, its whole package is imported as stand-ins."""
        __tracebackhide__ = True
        top = name.partition(".")[0]
        self._stand_ins.api.definition(top)
        if top not in self._tops:
            self._hidden |= {each: sys.modules.pop(each) for each in _imported(top)}
            self._tops.add(top)
        return import_module(name)

    def __enter__(self) -> "Pinned":
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        sys.meta_path.remove(self)
        for name in (name for top in self._tops for name in _imported(top)):
            del sys.modules[name]
        sys.modules.update(self._hidden)
        self._stand_ins.reset()

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._tops:
            return None
        definition = self._stand_ins.api.definition(name)
        is_module = definition is not None and definition.kind == "module"
        return ModuleSpec(name, _Loader(self._stand_ins), is_package=True) if is_module else None


class _Loader(Loader):
    def __init__(self, stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins

    def exec_module(self, module: ModuleType) -> None:
        owner, _, name = module.__name__.rpartition(".")
        sys.modules[module.__name__] = self._stand_ins.member(owner, name)


def _imported(top: str) -> list[str]:
    return [name for name in sys.modules if name.partition(".")[0] == top]
