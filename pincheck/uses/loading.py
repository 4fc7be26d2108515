"""Whether the project only ever imports one of its own modules under a guard, as it does a compatibility layer."""

import re
from collections.abc import Iterator

from pincheck.flow import conditions, imports
from pincheck.flow.frame import Frame, Guards, Scope
from pincheck.flow.guards import catches
from pincheck.flow.memo import remember
from pincheck.flow.modules import Module
from pincheck.flow.namespace import Namespace
from pincheck.flow.values import force
from pincheck.python.nodes import Block, ClassDef, FunctionDef, If, Import
from pincheck.python.walk import statements_in
from pincheck.uses.searching import is_written, search
from pincheck.uses.survey import Surveyor
from pincheck.uses.use import Use

_MOST_IMPORTERS = 6


class _Importers(Surveyor):
    def __init__(self, scope: Namespace, wanted: Module) -> None:
        super().__init__(scope)
        self.wanted = wanted
        self.guards: list[Guards] = []

    def imported(self, frame: Frame, node: Import) -> None:
        if _imports(frame.home, node, self.wanted):
            self.guards.append(frame.guards)


def guarded_by_importers(use: Use, exception: str) -> str:
    """Why a failure in a module may never happen, if no import of that module is certain to let it."""
    module = use.frame.module
    guards: list[Guards] | None = remember(module.memo, ("importers",), lambda: _guards_of_imports(module), None)
    is_loading = use.frame.function is None
    if guards is None or not all(each.reason or (is_loading and catches(each.caught, exception)) for each in guards):
        return ""
    return "its module is imported only under a guard"


def _guards_of_imports(module: Module) -> list[Guards] | None:
    """None if it is not imported, or is imported plainly. An import in a branch that does not run gives no entry."""
    session, name = module.session, module.symbol.rpartition(".")[2]
    if not (module.provider.is_project and name.isidentifier()):
        return None
    statement = rf"(?:from +(?:[\w.]*\.)?{name} +import|(?:from +[\w.]+ +)?import +(?:[\w., ]*[., ])?{name}\b)"
    paths = search(module.provider, name, rf"^[ \t]+{statement}")
    if not paths or len(paths) > _MOST_IMPORTERS or is_written(module.provider, name, f"^{statement}"):
        return None
    if "." not in module.symbol and module.location.folders:
        return None  # Users import the project's own package.
    if is_written(module.provider, name, rf"['\"]{re.escape(module.symbol)}['\":]"):
        return None  # It may be loaded by name.
    found: list[Guards] | None = None
    for path in paths:
        scope = session.module(session.world.of_file(path)).source
        assert scope is not None
        for node in scope.block:
            is_typing = isinstance(node, If) and conditions.type_checking(node.test) is not None
            if not is_typing and any(_imports(scope, each, module) for each in _import_nodes(scope, (node,), name)):
                importers = _Importers(scope, module)
                importers.survey(node)
                found = [*(found or ()), *importers.guards]
    return found


def _imports(scope: Scope, node: Import, module: Module) -> bool:
    return module in (force(imports.module_of(scope, node)), force(imports.bound(scope, node).value))


def _import_nodes(scope: Namespace, block: Block, name: str) -> Iterator[Import]:
    for node in statements_in(block):
        if isinstance(node, Import) and name in (node.name, node.module.rpartition(".")[2]):
            yield node
        elif isinstance(node, FunctionDef | ClassDef) and scope.file.mentions(name, node.start, node.end):
            yield from _import_nodes(scope, node.body if isinstance(node, ClassDef) else scope.file.body(node), name)
