"""What a project's parameter holds when no annotation says: whatever its callers pass, or a fixture gives."""

from __future__ import annotations

import re

from pincheck.flow import bodies, classes, namespace, statements
from pincheck.flow.bits import CALLED
from pincheck.flow.frame import Frame
from pincheck.flow.memo import LEDGER, remember
from pincheck.flow.objects import Arguments, Bound, Function, Instance, Subclass, Type, core
from pincheck.flow.values import UNKNOWN, Unknown, Value, force, join_all, present
from pincheck.model.binding import bind
from pincheck.python.nodes import FunctionDef
from pincheck.python.walk import last_name

_MOST_CALLS = 8
_OWN_CLASS = re.compile(rb"\bcls\(")

Made = list[tuple[Value, Arguments]]


def passed_to(function: Function, index: int) -> Value:
    """Other callers may exist, so it is never all that the parameter can hold."""

    def compute() -> Value:
        values = _from_fixture(function, function.header.formals[index].name) or _from_calls(function, index)
        known = [m for value in values for m in present(force(value)) if isinstance(m, Instance) or m.package]
        return join_all([*(m for m in known if not isinstance(m, Unknown)), UNKNOWN])

    return remember(function.memo, ("passed", index), compute, UNKNOWN)


def _from_calls(function: Function, index: int) -> list[Value]:
    owner, session = function.scope.owner, function.scope.module.session
    name = owner.symbol.rpartition(".")[2] if owner and function.name == "__init__" else function.name
    LEDGER.note(CALLED, name)
    places = session.world.project.calls_of(name, _MOST_CALLS)
    if isinstance(owner, classes.Class) and function.name == "__init__":
        owner.namespace.note(name)
        own = [m.start() for m in _OWN_CLASS.finditer(owner.file.data, owner.node.start, owner.node.end)]
        places = {**places, owner.file.path: [*places.get(owner.file.path, ()), *own]}
    made: Made = []
    for path, offsets in places.items() if sum(map(len, places.values())) <= _MOST_CALLS else ():
        scope = session.module(session.world.of_file(path)).source
        assert scope is not None
        for holder in bodies.functions_at(scope, offsets):
            made += _calls_in(holder).get(name, [])
        made += _top_level_calls(scope, offsets, name)
    found = []
    for callee, arguments in made:
        target = force(callee)
        if isinstance(target, (Type, Subclass)) and isinstance(cls := getattr(target, "cls", target), Type):
            target = Bound(classes.defining_function(cls, "__init__"), UNKNOWN)
        if getattr(core(target), "node", None) is function.node:
            given = arguments.after(UNKNOWN) if isinstance(target, Bound) else arguments
            places_taken = bind(function.signature, given.shape).places.items()
            found += [
                given.get(k, "") if isinstance(k, int) else given.get(-1, k) for k, at in places_taken if at == index
            ]
    return found


def _calls_in(function: Function) -> dict[str, Made]:
    def compute() -> dict[str, Made]:
        frame = bodies.open_frame(function, is_called=True)
        frame.made = {}
        return bodies.finish(frame).made or {}

    return remember(function.memo, "calls", compute, {})


def _top_level_calls(scope: namespace.Namespace, offsets: list[int], name: str) -> Made:
    made: dict[str, Made] = {}
    for node in scope.block:
        if not hasattr(node, "decorators") and any(node.start <= offset < node.end for offset in offsets):
            frame = Frame(scope, node.start)
            frame.made = made
            statements.run(frame, (node,))
    return made.get(name, [])


def _from_fixture(function: Function, name: str) -> list[Value]:
    if not (function.name.startswith("test") or _is_fixture(function)):
        return []
    module = function.scope.module
    world, folder = module.session.world, module.location.source
    scopes = [function.scope, module.source]
    while folder:
        folder = folder.rpartition("/")[0]
        if (path := f"{folder}/conftest.py".lstrip("/")) in world.project.tree.paths():
            scopes.append(module.session.module(world.of_file(path)).source)
    for scope in scopes:
        if isinstance(scope, namespace.Namespace) and scope.lookup(name) is not None:
            node = scope.sites[name][-1].statement if name in scope.sites else None
            fixture = bodies.plain_function(scope, node) if isinstance(node, FunctionDef) else None
            if fixture and fixture is not function and _is_fixture(fixture):
                frame = bodies.finish(bodies.open_frame(fixture, is_called=True))
                return frame.yields or frame.returns
    return []


def _is_fixture(function: Function) -> bool:
    return isinstance(function.node, FunctionDef) and any(
        last_name(m).endswith("fixture") for m in function.node.decorators
    )
