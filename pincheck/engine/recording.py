"""Declarations that answer from a revision's source, and keep each answer for a snapshot."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from pincheck.api.provider import Provider
from pincheck.engine.lineup import Lineup
from pincheck.flow import calls, containers
from pincheck.flow.modules import Module
from pincheck.flow.objects import Arguments, Instance, Missing, Type
from pincheck.flow.values import Value, force, present
from pincheck.model.definition import Declarations, Definition
from pincheck.rules.schema import Names
from pincheck.rules.symbols import UNKNOWN_ENTRY, is_keyword, is_special, parse_definition, write_definition
from pincheck.uses.definitions import definition_of, value_of

_LONGEST_VALUE = 200


class Recorder:
    def __init__(self, lineup: Lineup, provider: Provider, roots: Iterable[str]) -> None:
        """`lineup` holds the revision, which `provider` is. `roots` are the top-level names to offer."""
        self._lineup, self._provider, self._roots = lineup, provider, list(roots)
        self.entries: dict[str, Names | None] = {}
        """None for a name that is absent."""
        self._told = 0
        for root in self._roots:
            self.find(root)

    def news(self) -> dict[str, Names | None]:
        """The entries that came since this was last asked."""
        first, self._told = self._told, len(self.entries)
        return dict(islice(self.entries.items(), first, None))

    def find(self, name: str) -> Definition | None:
        if name not in self.entries:
            entry = self._entry(name)
            if is_special(name) and entry in (None, UNKNOWN_ENTRY):
                return None
            self.entries[name] = entry
        found = self.entries[name]
        return None if found is None else parse_definition(found)

    def members(self, name: str) -> Iterable[str]:
        if not name:
            return self._roots
        inside = headers.members(name) if "." in name and (headers := self._headers(name)) else ()
        return [member for member in inside if self.find(f"{name}.{member}")]

    def is_open(self, name: str) -> bool:
        return str(self.entries.get(name)).startswith("open ")

    def _headers(self, name: str) -> Declarations | None:
        root = name.partition(".")[0]
        return self._provider.compiled(root) if self._lineup.has_library(root) else None

    def _entry(self, name: str) -> Names | None:
        if is_keyword(name):
            return None
        if headers := self._headers(name):
            declared = headers.find(name)
            return write_definition(declared, is_open=headers.is_open(name)) if declared else None
        value = value_of(self._lineup.session, name)
        if isinstance(value, Missing):
            return UNKNOWN_ENTRY if value.doubt else None
        if self._is_known_elsewhere(value, name):
            return write_definition(Definition("alias", type=getattr(value, "symbol", "")))
        definition = definition_of(self._lineup.session, name)
        if definition is None or (definition.kind in ("constant", "property") and not self._tells(definition, value)):
            return UNKNOWN_ENTRY
        is_function = definition.kind in ("function", "method", "static")
        if is_function and not definition.signatures:
            return UNKNOWN_ENTRY
        result = self._result(value) if is_function else ""
        is_callable = definition.kind not in ("constant", "property")
        signatures = tuple(replace(signature, returns=result) for signature in definition.signatures if is_callable)
        # Inherited members are answered under each class, so bases need no recording.
        return write_definition(replace(definition, signatures=signatures, bases=()))

    def _is_known_elsewhere(self, value: Value, name: str) -> bool:
        """A class or module has one entry, under the name that it is defined by."""
        if not isinstance(value, Type | Module) or value.symbol == name or "." not in name:
            return False
        return self._lineup.session.resolve(value.symbol) is value

    def _tells(self, definition: Definition, value: Value) -> bool:
        if definition.type:
            return bool(value.package)
        return 0 < len(definition.value or "") <= _LONGEST_VALUE and not containers.is_probe(value)

    def _result(self, callee: Value) -> str:
        anything = Arguments([], {}, more_positional=True, more_keywords=True)
        results = present(force(calls.invoke(self._lineup.session, callee, anything, None)))
        classes = {result.cls.symbol if isinstance(result, Instance) and result.package else "" for result in results}
        return classes.pop() if len(classes) == 1 else ""
