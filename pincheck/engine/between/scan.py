"""Finds the uses in pinned packages that other pinned packages refuse, whether or not anything reaches them."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from pincheck.checks import _evidence as evidence
from pincheck.checks._excuses import assignment
from pincheck.engine.between.breaks import Break
from pincheck.engine.between.doubts import alternatives, has_same_role, rests_on_inference
from pincheck.engine.between.mentions import foreign_words, holds, may_touch
from pincheck.engine.between.stage import Pair, Stage
from pincheck.engine.workers import in_parallel
from pincheck.flow import imports
from pincheck.flow.frame import Frame
from pincheck.flow.guards import catches
from pincheck.flow.memo import remember
from pincheck.flow.modules import Module
from pincheck.flow.namespace import Namespace
from pincheck.flow.objects import Arguments, Function, Type, core
from pincheck.flow.session import Session
from pincheck.flow.trace import Raises
from pincheck.flow.values import Value, force
from pincheck.python import nodes
from pincheck.uses.definitions import signatures_of, value_of
from pincheck.uses.survey import Surveyor
from pincheck.uses.use import Invocation, Key, Reference, Use


def scan(stage: Stage, pairs: Collection[Pair], paths: Collection[str] = ()) -> list[Break]:
    """With `paths`, only those files are looked at."""
    callees: dict[str, set[str]] = {}
    for caller, callee in pairs:
        callees.setdefault(caller, set()).add(callee)
    files: dict[str, _File] = {}
    for caller, others in callees.items():
        roots = {name for other in others for name in stage.roots(other)}
        for path, words in foreign_words(stage.opened[caller].provider, stage.imports(caller), roots).items():
            if not paths or path in paths:
                files[f"{caller} {path}"] = _File(stage, caller, others, path, words)

    def work(names: Sequence[str]) -> list[Break]:
        return [found for name in names for found in files[name].breaks()]

    batches = in_parallel(work, {name: len(file.file.data) for name, file in files.items()})
    return sorted(
        (found for batch in batches for found in batch), key=lambda b: (b.caller, b.finding.span.path, b.site)
    )


class _Narrow(Surveyor):
    """Passes over the functions that hold none of the words, and keeps the uses that only end in another package."""

    def __init__(self, scope: Namespace, words: set[bytes]) -> None:
        super().__init__(scope)
        self._words = words

    def _add(self, use: Use) -> None:
        if evidence.packages_of(use) - {"", self._own}:
            self.uses.setdefault(use.key, use)

    def called(
        self, frame: Frame, node: nodes.Call, callee: Value, arguments: Arguments, origins: list[int], result: Value
    ) -> None:
        inner = core(force(callee))
        if not (isinstance(inner, Function) and inner.package == self._own and not inner.has_stars):
            super().called(frame, node, callee, arguments, origins, result)

    def defined(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef | nodes.Lambda) -> None:
        if may_touch(frame, node, self._words):
            super().defined(frame, node)


class _File:
    def __init__(self, stage: Stage, caller: str, callees: set[str], path: str, words: set[bytes]) -> None:
        self._stage, self._caller, self._callees, self._words = stage, caller, callees, words
        self._provider = stage.opened[caller].provider
        self.file = self._provider.file(path)
        self._moved = tuple(package for package in stage.earlier if package != caller)

    def breaks(self) -> Iterator[Break]:
        for statement in self.file.outline.statements:
            if isinstance(statement, nodes.Import) or holds(self.file, statement, self._words):
                uses_in = cache(partial(self._survey, statement))
                with suppress(RecursionError):
                    uses = uses_in(self._stage.alone().session).values()
                    yield from filter(None, (self._weigh(use, uses_in) for use in uses))

    def _survey(self, statement: nodes.Statement, session: Session) -> dict[Key, Use]:
        top, *rest = self._provider.module_of(self.file.path).split(".")
        module = imports.descend(session.top(top), rest)
        if not (isinstance(module, Module) and module.source and module.source.file is self.file):
            return {}
        return _Narrow(module.source, self._words).survey(statement)

    def _weigh(self, use: Use, uses_in: Callable[[Session], dict[Key, Use]]) -> Break | None:
        involved = evidence.packages_of(use) & self._callees
        if use.unchecked or use.guards.reason or not involved:
            return None
        objection = evidence.objection_to(use)
        moved = sorted(involved.intersection(self._moved))
        if objection is None:
            then = self._sound(use, uses_in) if moved and self._may_shift(use) else None
            finding = then and evidence.changes(then, use, is_recent=False)[1]
            return Break(self._caller, moved[0], finding, use.key, "", True) if finding else None
        exception = objection.exception or "TypeError"
        if catches(use.guards.caught, exception):
            return None
        then = self._sound(use, uses_in) if moved else None
        was_sound = then is not None and evidence.settles(then, use, objection)
        callee = moved[0] if was_sound else _refuser(use)
        is_doubtful = objection.doubt or objection.is_stubbed or rests_on_inference(use)
        if callee not in involved or (is_doubtful and not was_sound) or objection.excuse():
            return None
        witness = then if was_sound else None
        if self._has_stand_in(use, uses_in) or evidence.overruling(use, objection, witness, uses_in) is not None:
            return None
        shim = _shim(use)
        if shim and self._provider.first_match(*shim):
            return None
        return Break(self._caller, callee, objection.finding(), use.key, exception, was_sound, shim)

    def _has_stand_in(self, use: Use, uses_in: Callable[[Session], dict[Key, Use]]) -> bool:
        """Whether a test that is not understood seems to choose between this use and one for the pinned revision."""
        for other in alternatives(use, uses_in(use.frame.session).values()):
            then = uses_in(self._stage.alone(self._moved).session).get(other.key) if self._moved else None
            is_new = then is not None and evidence.objection_to(then) is not None
            if (is_new or has_same_role(use, other)) and not evidence.objection_to(other):
                return True
        return False

    def _may_shift(self, use: Use) -> bool:
        """Whether its positions had other names before. A caller that moved too may be written for the new ones."""
        if not (isinstance(use, Invocation) and use.arguments.positional) or self._caller in self._stage.earlier:
            return False
        symbol = getattr(use.trace.target, "symbol", "")
        sessions = (self._stage.alone(undone).session for undone in ((), self._moved))
        return bool(symbol) and len({_parameters(session, symbol) for session in sessions}) > 1

    def _sound(self, use: Use, uses_in: Callable[[Session], dict[Key, Use]]) -> Use | None:
        """The same use before the moves, if nothing was wrong with it."""
        then = uses_in(self._stage.alone(self._moved).session).get(use.key)
        return then if then and not (then.unchecked or evidence.objection_to(then)) else None


def _parameters(session: Session, symbol: str) -> tuple[str, ...]:
    def compute() -> tuple[str, ...]:
        signatures = signatures_of(session, value_of(session, symbol))
        return tuple(parameter.label for signature in signatures for parameter in signature.parameters)

    return remember(session.memo, ("parameters", symbol), compute, ())


def _shim(use: Use) -> tuple[str, str] | None:
    if isinstance(use, Reference) and isinstance(owner := use.member.owner, Type | Module):
        return use.name, assignment(owner, use.name)
    return None


def _refuser(use: Use) -> str:
    """Arguments may pass through the caller's own wrappers before they are refused."""
    if not isinstance(use, Invocation):
        return use.package
    result = use.trace.result
    raised = [*(result.raised if isinstance(result, Raises) else ()), *use.trace.rejections]
    return next((each.rejection.callee.package for each in raised if each.rejection), use.package)
