"""Runs the evaluator over a statement and all that it defines, and collects the uses."""

from __future__ import annotations

import builtins
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pincheck.api.sites import STAR
from pincheck.flow import bodies, classes, expressions, imports, statements
from pincheck.flow import session as sessions
from pincheck.flow.containers import Method
from pincheck.flow.frame import Frame, Guards
from pincheck.flow.memo import LEDGER
from pincheck.flow.modules import Module
from pincheck.flow.namespace import Namespace
from pincheck.flow.objects import Arguments, Function, Instance, Member, Missing, Native, Partial, Type, Unread, core
from pincheck.flow.values import UNKNOWN, External, Union, Unknown, Value, force, present
from pincheck.python import nodes
from pincheck.python.origins import Locals
from pincheck.python.walk import dotted, last_name, start_of
from pincheck.uses import patches, skips
from pincheck.uses.supplied import follow_supplied
from pincheck.uses.use import Invocation, Key, Override, Reference, Store, Unpacking, Use

_CALL_FOR_OTHERS = {"submit": 0, "to_thread": 0, "run_in_executor": 1, "addCleanup": 0}
_NOT_OVERRIDES = ("__init__", "__new__", "__init_subclass__", "__class_getitem__")


def survey(scope: Namespace, statement: nodes.Statement, around: Sequence[int] | None = None) -> dict[Key, Use]:
    """The uses of other packages than the module's own, in one of its top-level statements.

    With `around`, which ascends, only the functions that hold one of those offsets are looked into.
    """
    return (Surveyor(scope) if around is None else _Around(scope, around)).survey(statement)


class Surveyor:
    def __init__(self, scope: Namespace) -> None:
        self.uses: dict[Key, Use] = {}
        self.pending: list[tuple[Function, Guards]] = []
        """Bodies run after the scope that defines them has bound its names."""
        self._scope, self._own = scope, scope.module.package
        self._session = scope.module.session
        if Locals not in scope.memo:
            scope.memo[Locals] = Locals(scope.block, scope.note)
        self._locals: Locals = scope.memo[Locals]
        starred = scope.module.starred() if STAR in scope.sites else ()
        self._stars = [
            module
            for module in starred
            if isinstance(module, Module) and module.package != self._own and module.package
        ]
        self._results: dict[Value, Invocation] = {}
        self._runs_annotations = not scope.file.postpones_annotations and self._session.world.python < (3, 14)

    def survey(self, statement: nodes.Statement) -> dict[Key, Use]:
        self.run(Frame(self._scope, statement.start), (statement,))
        while self.pending:
            self.enter(*self.pending.pop())
        return self.uses

    def run(self, frame: Frame, block: nodes.Block) -> None:
        frame.observer = self
        statements.run(frame, block)
        for node in block:
            is_annotated = isinstance(node, nodes.Assign) and not isinstance(
                node.annotation, nodes.Name | nodes.Literal
            )
            if is_annotated and isinstance(node, nodes.Assign) and node.annotation and self._runs_annotations:
                expressions.evaluate(frame, node.annotation)
        frame.observer = None

    def enter(self, function: Function, guards: Guards) -> None:
        frame = bodies.open_frame(function, is_called=True)
        frame.observer, frame.guards, self._locals = self, guards, Locals(function.body)
        count = len(self.uses)
        bodies.finish(frame)
        frame.observer = None
        if len(self.uses) == count:
            frame.release()

    def count(self) -> int:
        return len(self.uses)

    def _add(self, use: Use) -> None:
        if use.package and use.package != self._own:
            self.uses.setdefault(use.key, use)

    def _refer(self, frame: Frame, node: nodes.Node, member: Member) -> None:
        if member.package:
            value, reason = member.value, ""
            if member.owner is None or isinstance(value, Unread):
                reason = value.reason if isinstance(value, Unknown) and value.reason else "its receiver is not known"
            symbol = member.symbol or (node.name if isinstance(node, nodes.Attribute) else "")
            self._add(Reference(frame, node, frame.guards, member.package, symbol, reason, member))

    def imported(self, frame: Frame, node: nodes.Import) -> None:
        module = imports.module_of(frame.home, node)
        if not (isinstance(module, Module) and module.package == self._own):  # Else it need not be parsed yet.
            self._refer(frame, node, imports.bound(frame.home, node))

    def read(self, frame: Frame, node: nodes.Attribute, receiver: Value, member: Member) -> None:
        if isinstance(member.value, Missing) and isinstance(receiver, Module) and (path := dotted(node)):
            pattern = rf"import +(?:[\w.]+, *)*{re.escape(path)}\b(?![\w.]* as )".encode()
            LEDGER.note(frame.file.path, repr(pattern))
            if frame.file.count(pattern):
                return  # The import answers for it.
        if self._stars:
            self._through_star(frame, node.value)
        if member.package:
            self._refer(frame, node, member)

    def _through_star(self, frame: Frame, node: nodes.Expression) -> None:
        """A name that nothing but a star import can have bound."""
        if isinstance(node, nodes.Name) and not hasattr(builtins, node.id) and node.id not in frame.env:
            value = force(frame.find(node.id))
            is_unbound = isinstance(value, External) and value.symbol == f"builtins.{node.id}"
            if is_unbound or node.id not in self._scope.sites:
                home = next((m for m in self._stars if node.id in m.names()), self._stars[0])
                missing = Missing(home, node.id, home.package, "something else may bind the name", "NameError")
                if is_unbound or value.package == home.package:
                    self._refer(
                        frame,
                        node,
                        Member(missing if is_unbound else value, home.package, f"{home.symbol}.{node.id}", home),
                    )

    def called(
        self, frame: Frame, node: nodes.Call, callee: Value, arguments: Arguments, origins: list[int], result: Value
    ) -> None:
        target, written, name = force(callee), node, last_name(node.function)
        if self._stars:
            self._through_star(frame, node.function)
        idiom = sessions.idiom(target) if isinstance(target, External) else ""
        if name in patches.NAMES or idiom.endswith(patches.NAMES):
            for argument, member in patches.targets(self._session, node, target, arguments):
                self._refer(frame, argument, member)
        is_partial = idiom == "functools.partial"
        place = _callee_place(node, target, is_partial) if is_partial or name in _CALL_FOR_OTHERS else None
        if place is not None and place < len(arguments.positional):
            callee, origins = arguments.positional[place], origins[place + 1 :]
            arguments = replace(arguments, positional=arguments.positional[place + 1 :])
            arguments = replace(arguments, more_keywords=True, more_positional=True) if is_partial else arguments
            target, written = force(callee), replace(node, function=node.arguments[place].value)
        if not _may_reach_package(target):
            return
        trace = follow_supplied(frame, target, arguments)
        package = trace.target.package if trace.target else target.package
        if not package:
            return
        reference = self.uses.get(("Reference", written.function.start, written.function.end))
        if isinstance(reference, Reference):
            reference.is_called = True
        symbol = reference.symbol if reference else _known_as(frame, written.function, target, trace.target)
        reason = "" if trace.reached or trace.target else trace.unreadable or "what it calls is not known"
        use = Invocation(
            frame, node, frame.guards, package, symbol, reason, written, target, arguments, origins, trace, self._locals
        )
        self._results[result] = use
        self._add(use)

    def unpacked(self, frame: Frame, target: nodes.Operation, source: nodes.Expression, value: Value) -> None:
        call = source.operands[0] if isinstance(source, nodes.Operation) and source.operator == "await" else source
        use = self._results.get(value) or self.uses.get(("Invocation", call.start, call.end))
        if isinstance(use, Invocation) and not use.unchecked:
            node = nodes.Node(target.start, max(target.end, source.end))
            self._add(Unpacking(frame, node, frame.guards, use.package, use.symbol, "", use, target.operands, value))

    def stored(self, frame: Frame, node: nodes.Assign, target: nodes.Attribute, value: Value) -> None:
        owner = force(expressions.unobserved(frame, target.value))
        if isinstance(owner, (Instance, Native)):
            symbol = f"{(owner.cls if isinstance(owner, Instance) else owner).symbol}.{target.name}"
            use = frame, node, frame.guards, owner.package, symbol, ""
            self._add(Store(*use, owner, target.name, value, node.value, self._locals))

    def defined(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef | nodes.Lambda) -> None:
        if isinstance(node, nodes.Lambda):
            self.pending.append((Function(frame.home.enclosing(), node), frame.guards))
            return
        for mark in node.decorators:
            self._decorate(frame, mark)
        guards = Guards(reason=frame.guards.reason or skips.SKIPPED * self._is_skipped(frame, node))
        if isinstance(node, nodes.ClassDef):
            self._class(frame, node, replace(guards, caught=frame.guards.caught))
            return
        function = bodies.plain_function(frame.home, node)
        for expression in self._run_at_definition(function):
            expressions.evaluate(frame, expression)
        self.pending.append((function, guards))
        if (cls := frame.home.owner) is not None and node.name not in _NOT_OVERRIDES:
            self._override(frame, cls, function, guards)

    def _is_skipped(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef) -> bool:
        is_outermost = frame.home is self._scope
        return skips.is_marked(frame.home, node.decorators) or (
            is_outermost and skips.is_module_skipped(self._scope, node.start)
        )

    def _decorate(self, frame: Frame, mark: nodes.Expression) -> None:
        decorator = expressions.evaluate(frame, mark)
        if dotted(mark) and (found := force(decorator)).package and not isinstance(found, Unknown):
            call = nodes.Call(
                mark.start,
                mark.end,
                mark,
                (nodes.Argument(mark.end, mark.end, nodes.Operation(mark.end, mark.end, "?")),),
            )
            self.called(frame, call, found, Arguments([UNKNOWN], {}), [0], Unknown())

    def _run_at_definition(self, function: Function) -> Iterator[nodes.Expression]:
        header = function.header
        found = [formal.default for formal in header.formals]
        if self._runs_annotations:
            found += [header.returns, *(formal.annotation for formal in header.formals)]
        return (node for node in found if node is not None and not isinstance(node, (nodes.Name, nodes.Literal)))

    def _class(self, frame: Frame, node: nodes.ClassDef, guards: Guards) -> None:
        for argument in node.arguments:
            expressions.evaluate(frame, argument.value)
        inner = Frame(classes.class_of(frame.home, node).namespace, node.start)
        inner.guards = guards
        self.run(inner, node.body)

    def _override(self, frame: Frame, cls: Type, function: Function, guards: Guards) -> None:
        if any(entry.package not in ("", self._own) for entry in classes.order(cls)):
            found = classes.lookup(cls, function.name, cls)
            base = core(force(found[1])) if found else None
            if isinstance(base, Function) and base.name == function.name:
                header = nodes.Node(function.node.start, frame.file.data.rfind(b":", 0, function.header.end))
                self._add(Override(frame, header, guards, base.package, base.symbol, "", cls, function, base))


class _Around(Surveyor):
    def __init__(self, scope: Namespace, offsets: Sequence[int]) -> None:
        super().__init__(scope)
        self._offsets = offsets

    def defined(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef | nodes.Lambda) -> None:
        if frame.function or bisect_left(self._offsets, start_of(node)) < bisect_left(self._offsets, node.end):
            super().defined(frame, node)


def _callee_place(node: nodes.Call, target: Value, is_partial: bool) -> int | None:
    """Where a function is passed, with its arguments after it, to something that calls it."""
    if not isinstance(target, (External, Unknown)) or target.package or any(a.stars for a in node.arguments[:2]):
        return None
    if last_name(node) == "submit" and not re.search(r"(?i)executor|pool", dotted(node.function)):
        return None
    return 0 if is_partial else _CALL_FOR_OTHERS[last_name(node)]


def _may_reach_package(callee: Value) -> bool:
    """Whether it is a package's, or can hand its arguments to something that is."""
    if isinstance(callee, (External, Unknown, Method)):
        return bool(callee.package) and not isinstance(callee, Missing)
    if isinstance(callee, Union):
        return bool(callee.package) or any(map(_may_reach_package, present(callee)))
    inner = core(callee)
    return not isinstance(inner, Function) or bool(inner.package) or inner.has_stars


def _known_as(frame: Frame, node: nodes.Expression, callee: Value, target: Value | None) -> str:
    imported = frame.env.get(node.id) if isinstance(node, nodes.Name) else None
    if isinstance(imported, imports.Imported) and imported.symbol and callee.package:
        return imported.symbol
    named = callee.function if isinstance(callee, Partial) else callee
    named = named.cls if isinstance(named, Instance) else core(named)
    symbol: str = getattr(named if named.package else target, "symbol", None) or last_name(node)
    return symbol.removesuffix(".__init__").removesuffix(".__new__")
