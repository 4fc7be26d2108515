"""Whether each path through a function that makes one call goes on to make another."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from pincheck.flow import expressions
from pincheck.flow.objects import Function, core
from pincheck.flow.values import force
from pincheck.python import nodes
from pincheck.python.nodes import Block, Call, Expression, Name, Operation, Statement
from pincheck.python.walk import calls_in, dotted, expressions_of, last_name, statements_in, subexpressions, targets_of
from pincheck.uses.sites import Site
from pincheck.uses.words import unwrapped

_KEEPERS = ("append", "add", "setdefault", "put")
_DEEPEST = 12
_MOST_STATES = 64

Facts = frozenset[tuple[str, bool]]
"""The tests that a path has decided, by their text."""
State = tuple[bool, Facts]
"""Whether the value is open, and what else is known."""
Ways = dict[tuple[str, int], set[State]]
"""The states in which a block is left, by the keyword that leaves it and its offset."""
_ONWARD = "", 0


def subject(node: Expression, site: Site) -> str:
    """Equal for expressions that stand for one value, through other names and conversions."""
    for _ in range(_DEEPEST):
        inner = unwrapped(node)
        if inner is None and (source := site.locals.source(node)) is not None and _is_view(source):
            inner = source
        if inner is None:
            break
        node = inner
    return "" if isinstance(node, nodes.Literal) else _text(node, site)


def _text(node: nodes.Node, site: Site) -> str:
    return "".join(site.use.frame.file.text(node).split())


def _is_view(node: Expression) -> bool:
    """Whether working it out again gives the same value, as `x` and `x.data_ptr()` do."""
    is_address = isinstance(node, Call) and last_name(node).endswith(("ptr", "address")) and not node.arguments
    return bool(dotted(node) or unwrapped(node) or is_address)


def leak(opener: Site, closers: Sequence[Site], partners: Sequence[Site], names: Sequence[str]) -> int | None:
    """The offset at which a path leaves with the value open. `partners` are all closing calls, which have `names`."""
    function, file = opener.use.frame.function, opener.use.frame.file
    if function is None:
        return None
    mentions = sum(file.text(function.node).count(name) for name in names)
    if mentions > len(partners):  # It is a callback, or in a nested function.
        return None
    helpers = [call for call in calls_in(function.body) if _may_close(opener, call, names)]
    ways = _Paths(opener, [*(closer.use.node for closer in closers), *helpers]).block(
        function.body, {(False, frozenset())}
    )
    ends = [
        offset or function.node.end for (_, offset), states in ways.items() if any(is_open for is_open, _ in states)
    ]
    return min(ends, default=None)


def _may_close(site: Site, call: Call, names: Sequence[str]) -> bool:
    """Whether it calls a function of the project that names a closing call."""
    callee = core(force(expressions.unobserved(site.use.frame, call.function))) if dotted(call.function) else None
    is_own = isinstance(callee, Function) and callee.scope.module.provider.is_project
    return is_own and isinstance(callee, Function) and any(name in callee.file.text(callee.node) for name in names)


class _Paths:
    def __init__(self, opener: Site, closers: Sequence[nodes.Node]) -> None:
        self._opener, self._closers = opener, closers
        self._held = {subject(given.node, opener) for given in opener.given.values() if given.node} - {""}
        self._results: set[str] = set()

    def block(self, block: Block, states: set[State]) -> Ways:
        ways: Ways = {}
        for statement in block:
            if len(states) > _MOST_STATES:
                states = set()
            _merge(ways, self._statement(statement, states))
            states = ways.pop(_ONWARD, set())
        return ways | {_ONWARD: states}

    def _statement(self, node: Statement, states: set[State]) -> Ways:
        states = self._step(node, states)
        if isinstance(node, nodes.Exit):
            return {(node.keyword, node.start): states}
        if isinstance(node, nodes.If):
            return self._branch(node, states)
        if isinstance(node, nodes.Try):
            return self._attempt(node, states)
        if isinstance(node, nodes.Loop):
            ways = self.block(node.body, states)
            jumps = [way for way in ways if way[0] in ("", "break", "continue")]
            after = {state for way in jumps for state in ways.pop(way)}
            # A loop that closes is taken to run, since another may have opened as often.
            is_closing = any(node.start <= closer.start < node.end for closer in self._closers)
            return _merge(ways, self.block(node.otherwise, after if is_closing else after | states))
        return self.block(node.body, states) if isinstance(node, nodes.With) else {_ONWARD: states}

    def _step(self, node: Statement, states: set[State]) -> set[State]:
        parts = [part for root in expressions_of(node) for part in subexpressions(root)]
        bound = {dotted(target) for target in targets_of(node)} - {""}
        if self._opener.use.node in parts:
            self._results |= bound
            states = {(True, facts) for _, facts in states}
        if any(closer in parts for closer in self._closers) or self._hands_on(node, parts):
            states = {(False, facts) for _, facts in states}
        flag = node.value.value if isinstance(node, nodes.Assign) and isinstance(node.value, nodes.Literal) else ""
        learnt = {(name, flag) for name in bound if isinstance(flag, bool)}
        return {(is_open, frozenset({f for f in facts if f[0] not in bound} | learnt)) for is_open, facts in states}

    def _hands_on(self, node: Statement, parts: list[Expression]) -> bool:
        if self._opener.use.node in parts and any(name.startswith(("self.", "cls.")) for name in self._held):
            return True
        is_kept = (
            (isinstance(node, nodes.Exit) and node.keyword == "return")
            or (isinstance(node, nodes.Assign) and any(not isinstance(t, Name) for t in targets_of(node)))
            or (isinstance(node, nodes.Evaluate) and last_name(node.value) in _KEEPERS)
        )
        return is_kept and not self._closers and any(subject(part, self._opener) in self._held for part in parts)

    def _branch(self, node: nodes.If, states: set[State]) -> Ways:
        test, wanted = node.test, True
        while isinstance(test, Operation) and test.operator == "not":
            test, wanted = test.operands[0], not wanted
        text, ways = _text(test, self._opener), Ways()
        is_status = any(p is self._opener.use.node or dotted(p) in self._results for p in subexpressions(test))
        for block, outcome in ((node.body, wanted), (node.otherwise, not wanted)):
            entering = {(o, facts | {(text, outcome)}) for o, facts in states if (text, not outcome) not in facts}
            if is_status and self._is_failure(block, node):
                entering = {(False, facts) for _, facts in entering}
            _merge(ways, self.block(block, entering))
        return ways

    def _is_failure(self, block: Block, node: nodes.If) -> bool:
        """Of a test of the opening call's result, the side that leaves early or does not lead to the closing call."""
        if any(node.start <= closer.start < node.end for closer in self._closers):
            return not any(self._closing(block))
        return bool(block) and isinstance(block[-1], nodes.Exit)

    def _closing(self, block: Block) -> Iterator[bool]:
        return (s.start <= closer.start < s.end for s in statements_in(block) for closer in self._closers)

    def _attempt(self, node: nodes.Try, states: set[State]) -> Ways:
        ways = self.block(node.body, states)
        raised = [ways.pop(way) for way in list(ways) if way[0] == "raise" and node.handlers]
        _merge(ways, self.block(node.otherwise, ways.pop(_ONWARD, set())))
        # Only what was open before the `try` counts in a handler, since the opening call itself may have raised.
        caught = set() if any(self._closing(node.body[:1])) else states.union(*raised)
        for handler in node.handlers:
            _merge(ways, self.block(handler.body, caught))
        after: Ways = {}
        for way, leaving in ways.items():
            final = self.block(node.final, leaving)
            _merge(_merge(after, {way: final.pop(_ONWARD)}), final)
        return after


def _merge(ways: Ways, more: Ways) -> Ways:
    for way, states in more.items():
        ways[way] = ways.get(way, set()) | states
    return ways
