"""The compiled modules of a source tree, by the names that import them."""

from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

from pincheck.bindings.answers import Answers
from pincheck.bindings.catalog import Catalog, Entry, locate, locate_by_path, read_catalog, top_level_names
from pincheck.bindings.files import C_SOURCES, CYTHON_SOURCES, Files
from pincheck.bindings.stored import remember
from pincheck.bindings.table import Table, unread_module
from pincheck.model.definition import Declarations
from pincheck.model.tree import Tree

if TYPE_CHECKING:
    from pincheck.bindings.cpp.program import Program

_SUFFIXES = (*C_SOURCES, *CYTHON_SOURCES, ".rs")
_MOST_TREES = 32


def compiled_module(tree: Tree, name: str) -> Declarations | None:
    """The compiled module that imports as `name`, or that has `name` as a submodule."""
    return _modules_of(tree).module(name)


def top_level_modules(tree: Tree) -> Collection[str]:
    """The import names that are compiled modules, outside any package."""
    return _modules_of(tree).top_level


def has_compiled_code(tree: Tree) -> bool:
    return any(path.endswith(_SUFFIXES) for path in tree.paths())


class _Modules:
    def __init__(self, tree: Tree) -> None:
        self.tree, self.files = tree, Files(tree)
        self._modules: dict[str, Answers | None] = {}

    @cached_property
    def is_compiled(self) -> bool:
        return has_compiled_code(self.tree)

    @cached_property
    def catalog(self) -> Catalog:
        return remember("compiled-catalog", self.tree.key, Catalog, lambda: read_catalog(self.files))

    @cached_property
    def top_level(self) -> list[str]:
        if not self.is_compiled:
            return []
        return remember("compiled-top", self.tree.key, list[str], lambda: top_level_names(self.files, self.catalog))

    @cached_property
    def program(self) -> "Program":
        from pincheck.bindings.cpp.program import Program

        return Program(self.files)

    def module(self, name: str) -> Answers | None:
        if name not in self._modules:
            self._modules[name] = self._locate(name) if name and self.is_compiled else None
        return self._modules[name]

    def _locate(self, name: str) -> Answers | None:
        key = self.tree.key and f"{self.tree.key} {name}"

        def search() -> tuple[Entry | None]:
            return (locate_by_path(self.files, name) or locate(self.files, self.catalog, name),)

        (entry,) = remember("compiled-entry", key, tuple[Entry | None], search)
        if entry:
            return Answers(key, name, lambda focus: self._read(entry, name, focus))
        parent = self.module(name.rpartition(".")[0])
        found = parent and parent.find(name)
        return parent if found and found.kind == "module" else None

    def _read(self, entry: Entry, name: str, focus: str) -> Table:
        if entry.language == "c":
            from pincheck.bindings.cpp.module import read_module

            return read_module(self.program, entry.path, name, None if self.files.is_small else focus)
        if entry.language == "cython":
            from pincheck.bindings import cython

            return cython.read_module(self.files, entry.path, name)
        if entry.language == "rust":
            from pincheck.bindings import pyo3

            return pyo3.read_module(self.files, entry.path, name)
        return unread_module(name)


# By identity. Each value keeps its tree alive, so that no other tree takes its `id`.
_known: dict[int, _Modules] = {}


def _modules_of(tree: Tree) -> _Modules:
    modules = _known.pop(id(tree), None) or _Modules(tree)
    _known[id(tree)] = modules
    for stale in list(_known)[:-_MOST_TREES]:
        _known.pop(stale, None)
    return modules
