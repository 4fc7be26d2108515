"""The calls that a function of the project makes when it is handed to a package to run."""

from __future__ import annotations

from pincheck.flow.frame import Frame, Guards
from pincheck.flow.memo import LEDGER
from pincheck.flow.objects import Arguments, Function, Partial, core
from pincheck.flow.values import Value, force, members
from pincheck.python import nodes
from pincheck.uses.survey import Surveyor
from pincheck.uses.use import Invocation

_MOST_FUNCTIONS = 200


def calls_inside(kernel: Value) -> list[tuple[Invocation, bool]]:
    """With the project's functions that it calls in turn. Each comes with whether it is sure to run."""
    found: list[tuple[Invocation, bool]] = []
    pending = [(function, True) for function in _functions(kernel)]
    entered: dict[object, bool] = {}
    while pending and len(entered) < _MOST_FUNCTIONS:
        function, is_sure = pending.pop()
        if function.node in entered and entered[function.node] >= is_sure:
            continue
        entered[function.node] = is_sure
        # The findings hold places in that file, which any edit to it may shift.
        LEDGER.note(function.file.path, "")
        tracker = _Tracker(function)
        tracker.enter(function, Guards())
        found += [
            (use, is_sure and use.node not in tracker.unsure)
            for use in tracker.uses.values()
            if isinstance(use, Invocation)
        ]
        pending += [(inner, is_sure and node not in tracker.unsure) for node, inner in tracker.reached]
    return found


def _functions(value: Value) -> list[Function]:
    found = (core(each.function if isinstance(each, Partial) else each) for each in members(force(value)))
    return [each for each in found if isinstance(each, Function) and each.scope.module.provider.is_project]


class _Tracker(Surveyor):
    def __init__(self, function: Function) -> None:
        scope = function.scope.module.source
        assert scope is not None
        super().__init__(scope)
        self.unsure: set[nodes.Node] = set()
        self.reached: list[tuple[nodes.Node, Function]] = []

    def called(
        self, frame: Frame, node: nodes.Call, callee: Value, arguments: Arguments, origins: list[int], result: Value
    ) -> None:
        super().called(frame, node, callee, arguments, origins, result)
        handed = arguments.values if force(callee).package else ()
        self._reach(frame, node, [function for value in (callee, *handed) for function in _functions(value)])

    def defined(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef | nodes.Lambda) -> None:
        """A decorator may run a nested function at once."""
        super().defined(frame, node)
        if isinstance(node, nodes.FunctionDef) and node.decorators:
            self._reach(frame, node, [function for function, _ in self.pending if function.node is node])

    def _reach(self, frame: Frame, node: nodes.Node, functions: list[Function]) -> None:
        if frame.undecided or frame.returns:
            self.unsure.add(node)
        if not frame.guards.reason:
            self.reached += [(node, function) for function in functions]
