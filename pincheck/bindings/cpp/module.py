"""One module that is written in C or C++, with any mixture of pybind11, nanobind and the C API."""

from pincheck.bindings.capi import CApi
from pincheck.bindings.cpp.lookup import Context, Found
from pincheck.bindings.cpp.machine import Machine
from pincheck.bindings.cpp.prepare import ENTRY_PREFIX
from pincheck.bindings.cpp.program import Program, Source
from pincheck.bindings.cpp.values import Scope
from pincheck.bindings.files import Files
from pincheck.bindings.pybind import Pybind
from pincheck.bindings.table import Table, unread_module
from pincheck.model.definition import Definition
from pincheck.model.span import Span


def entry_names(files: Files, path: str) -> list[str]:
    return list(_entry_points(Program(files).source(path)))


def read_module(program: Program, path: str, name: str, focus: str | None) -> Table:
    entries = _entry_points(program.source(path))
    chosen = entries.get(name.rpartition(".")[2]) or (next(iter(entries.values())) if len(entries) == 1 else None)
    if not chosen:
        return unread_module(name)
    table = Table()
    table.entries[name] = Definition("module", span=Span(path, chosen[0].entity.line))
    machine = Machine(table, focus)
    is_nanobind = any("nanobind" in variable.type for variable in chosen[0].entity.parameters or ())
    pybind = Pybind(machine, name, is_nanobind)
    c_api = CApi(machine, Scope(name, name))
    machine.binders = [pybind, c_api]
    for entry in chosen:
        machine.run(entry, [Scope(name, name)])
    pybind.finish()
    c_api.finish()
    if machine.gave_up or len(table.entries) == 1:
        machine.escaped.update(table.entries)
    table.open |= machine.escaped
    return table


def _entry_points(source: Source) -> dict[str, list[Found]]:
    """By module name. Arms of an `#if` may give a name several."""
    entries = {
        name.removeprefix(ENTRY_PREFIX): [Found(e, Context(source, source, e.scope)) for e in entities if e.body]
        for name, entities in source.outline.entities.items()
        if name.startswith(ENTRY_PREFIX)
    }
    return {name: found for name, found in entries.items() if found}
