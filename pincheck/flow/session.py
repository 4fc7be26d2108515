"""One evaluation of code in one world: the modules that it has met, and the names that need no source."""

from __future__ import annotations

from functools import cache, cached_property
from typing import Protocol

import tomli

from pincheck.api import stdlib
from pincheck.api.provider import Provider
from pincheck.api.world import Location, World
from pincheck.flow import attributes, modules
from pincheck.flow.bits import import_bits
from pincheck.flow.memo import LEDGER, Memo, remember
from pincheck.flow.objects import Function, Type, core
from pincheck.flow.values import UNKNOWN, External, System, Value
from pincheck.model.shipped import shipped_rules


class Differences(Protocol):
    """Each answer is the ledger's bits for the earlier pins at which something is otherwise."""

    def of_file(self, package: str, path: str) -> int: ...

    def of_package(self, package: str) -> int: ...

    def reshaping(self, package: str) -> int: ...


class Session:
    def __init__(
        self,
        world: World,
        compared: frozenset[str] = frozenset(),
        differences: Differences | None = None,
        *,
        trusts_stubs: bool = True,
    ) -> None:
        self.world, self._differences = world, differences
        self.compared = compared
        """The packages that are read at more than one revision."""
        self.trusts_stubs = trusts_stubs
        """Whether a wheel's stubs stand in for its compiled source, which takes the sdist."""
        self.memo: Memo = {}
        self._modules: dict[tuple[Provider, str], modules.Module] = {}

    @cached_property
    def without_stubs(self) -> Session:
        return Session(self.world, self.compared, self._differences, trusts_stubs=False)

    def note(self, package: str, path: str = "") -> None:
        """Record that a verdict rests on a file of a package, or with no path, on anything in it."""
        if self._differences and package in self.compared:
            known = self._differences
            LEDGER.mask |= known.of_file(package, path) if path else known.of_package(package)

    def module(self, location: Location) -> modules.Module:
        key = location.provider, location.source or location.base
        if self._differences and location.provider.package in self.compared:
            LEDGER.mask |= self._differences.reshaping(location.provider.package)
        if key not in self._modules:
            self._modules[key] = modules.Module(self, location)
        return self._modules[key]

    def top(self, name: str) -> Value:
        def find() -> Value:
            if name == "sys":
                return System(self.world.python)
            if name not in stdlib.NAMES:
                LEDGER.mask |= import_bits(name)
            location = self.world.top(name)
            return self.module(location).or_missing() if location else External(_idioms()["modules"].get(name, name))

        return remember(self.memo, name, find, UNKNOWN)

    def resolve(self, dotted: str) -> Value:
        """What an absolute dotted name stands for."""
        first, *rest = dotted.split(".")
        return attributes.along(self.top(first), rest)

    def standard(self, dotted: str) -> Value:
        """The stub of a name in the standard library."""

        def find() -> Value:
            first, *rest = dotted.split(".")
            location = self.world.standard(first)
            return attributes.along(self.module(location) if location else UNKNOWN, rest)

        return remember(self.memo, ("stub", dotted), find, UNKNOWN)


@cache
def _idioms() -> dict[str, dict[str, str]]:
    table = tomli.loads((shipped_rules() / "python" / "idioms.toml").read_text("utf-8"))
    return {"modules": table["modules"], "names": {n: idiom for idiom, names in table["names"].items() for n in names}}


def idiom(value: Value) -> str:
    """The idiom that a value stands for, else its name if it is external, else nothing."""
    if isinstance(value, External):
        return _idiom(value.symbol, True)
    definition = core(value)
    return _idiom(definition.symbol, False) if isinstance(definition, (Function, Type, External)) else ""


@cache
def _idiom(symbol: str, is_external: bool) -> str:
    first, last = symbol.partition(".")[0], symbol.rpartition(".")[2]
    if first in _idioms()["modules"]:
        return f"{_idioms()['modules'][first]}.{last}"
    return _idioms()["names"].get(f"{first.lstrip('_')}.{last}", symbol if is_external else "")
