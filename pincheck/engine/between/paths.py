"""Searches from the project's code for the shortest path to each break."""

from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from pincheck.checks.dependency_broken import Link
from pincheck.engine.between.breaks import Break, Reached
from pincheck.engine.between.dispatch import Dispatch
from pincheck.engine.between.mentions import foreign_words
from pincheck.engine.between.stage import Stage
from pincheck.engine.between.walk import Entry, Event, ProjectWalker, Walker
from pincheck.engine.code import Code
from pincheck.engine.workers import room
from pincheck.flow.guards import catches
from pincheck.flow.modules import Module
from pincheck.flow.objects import Function, Instance, Type
from pincheck.flow.values import Const, Value, identity, peek

_MOST_VISITS = 6
"""To one function, each with other arguments."""
_LONGEST_DETOUR = 4
"""Calls in a row, in a package that does not import a caller, from the last one that was given an object of one."""


class _Step(Struct, frozen=True):
    event: Event
    target: Module | Entry
    before: "_Step | None"
    is_presumed: bool = False
    """Whether a call on the way goes to an override only because its class is instantiated somewhere."""

    def chain(self) -> Iterator[Link]:
        yield from self.before.chain() if self.before else ()
        file, node = self.event.file, self.event.node
        yield Link(file.span(node.start, node.start), file.lines(node.start, node.start)[0])


def reach(stage: Stage, code: Code, breaks: Sequence[Break]) -> list[Reached]:
    with room():
        return _Search(stage, code, breaks).run() if breaks else []


class _Search:
    def __init__(self, stage: Stage, code: Code, breaks: Sequence[Break]) -> None:
        self._stage, self._code, self._breaks = stage, code, breaks
        self._session = stage.lineup(code.provider).session
        self._exceptions = {each.exception for each in breaks}
        self._by_file: dict[tuple[str, str], list[Break]] = {}
        for each in breaks:
            self._by_file.setdefault((each.caller, each.finding.span.path), []).append(each)
        self._leading = _leading(stage, breaks)
        self._queue: deque[_Step] = deque()
        self._visits: dict[Hashable, set[Hashable]] = {}
        self._dispatch = Dispatch[_Step]()
        self._presumes = any(each.was_sound for each in breaks)
        self._needs_proof = not all(each.was_sound for each in breaks)
        self._loaded = {code.provider, *(stage.opened[package].provider for package in stage.providing(code.imported))}
        self._found: dict[Break, _Step] = {}

    def run(self) -> list[Reached]:
        self._start()
        while self._queue and len(self._found) < len(self._breaks):
            self._visit(self._queue.popleft())
        reached = (Reached(each, tuple(dict.fromkeys(step.chain()))) for each, step in self._found.items())
        return [each for each in reached if not self._is_shimmed(each.broken)]

    def _start(self) -> None:
        code, session = self._code, self._session
        imports = {path: each.imports for path, each in code.sketches.items() if not each.problem}
        roots = {name for package in self._leading for name in self._stage.roots(package)}
        for path, words in foreign_words(code.provider, imports, roots).items():
            scope = session.module(session.world.of_file(path)).source
            assert scope is not None
            walker = ProjectWalker(scope, words)
            with suppress(RecursionError):
                walker.load()
            self._follow(walker, [], None)

    def _visit(self, step: _Step) -> None:
        target = step.target
        module = target if isinstance(target, Module) else target.function.scope.module
        if module.source is None:
            return
        here = self._by_file.get((module.package, module.source.file.path), [])
        walker = Walker(module.source, {each.site[1:] for each in here}, step.event.caught)
        with suppress(RecursionError):
            if isinstance(target, Module):
                walker.load()
            else:
                walker.call(target)
        self._follow(walker, here, step)

    def _follow(self, walker: Walker, here: Sequence[Break], step: _Step | None) -> None:
        for cls in walker.made:
            self._presume(self._dispatch.made(cls))
        for event in walker.events:
            if event.target is None:
                site = event.node.start, event.node.end
                self._arrive([each for each in here if each.site[1:] == site], event.caught, step)
            else:
                self._take(_Step(event, event.target, step, step is not None and step.is_presumed))

    def _take(self, step: _Step) -> None:
        target, caught = step.target, step.event.caught
        if isinstance(target, Module):
            self._loaded.add(target.provider)
        if self._may_lead(step) and self._is_new(target, caught, step.is_presumed):
            self._queue.append(step)
        if isinstance(target, Entry):
            self._arrive(self._overrides(target.function), caught, step)
            self._presume(self._dispatch.called(target, step))

    def _presume(self, calls: Iterator[tuple[Entry, _Step]]) -> None:
        for entry, call in list(calls) if self._presumes else ():
            self._take(replace(call, target=entry, is_presumed=True))

    def _overrides(self, function: Function) -> list[Break]:
        here = self._by_file.get((function.package, function.file.path), ())
        return [each for each in here if each.site[:2] == ("Override", function.node.start)]

    def _arrive(self, breaks: Sequence[Break], caught: frozenset[str], step: _Step | None) -> None:
        for each in breaks:
            is_caught = each.exception and catches(caught, each.exception)
            if step and not is_caught and (each.was_sound or not step.is_presumed):
                self._found.setdefault(each, step)

    def _may_lead(self, step: _Step) -> bool:
        """A package that does not import the callers comes to them only through objects that they hand it."""
        detour: _Step | None = step
        for _ in range(_LONGEST_DETOUR):
            if detour is None:
                break
            target = detour.target
            if isinstance(target, Module) or target.function.package in self._leading:
                return detour is step and (not isinstance(target, Module) or target.package in self._leading)
            if any(self._may_be_theirs(peek(value)) for value in target.arguments.values):
                return True
            detour = detour.before
        return False

    def _may_be_theirs(self, value: Value) -> bool:
        """Whether it is an object of a leading package, or may be of a subclass that one defines."""
        if value.package in self._leading or not (self._presumes and isinstance(value, Instance) and not value.exact):
            return value.package in self._leading
        name = value.cls.symbol.rpartition(".")[2]
        providers = (self._stage.opened[package].provider for package in self._leading)
        return any(provider.first_match(name, rf"^class \w+\([^)]*\b{name}\b") for provider in providers)

    def _is_new(self, target: Module | Entry, caught: frozenset[str], is_presumed: bool) -> bool:
        excused = frozenset(name for name in self._exceptions if name and catches(caught, name))
        if excused == self._exceptions:
            return False
        place = target if isinstance(target, Module) else target.function.node
        seen = self._visits.setdefault(
            (place, excused, is_presumed and self._needs_proof, catches(caught, "ModuleNotFoundError")), set()
        )
        context = None if isinstance(target, Module) else _context(target)
        if context in seen or len(seen) == _MOST_VISITS:
            return False
        seen.add(context)
        return True

    def _is_shimmed(self, broken: Break) -> bool:
        """Whether the project, or a package that it loads, puts the missing name back."""
        return broken.shim is not None and any(each.search(*broken.shim) for each in self._loaded)


def _leading(stage: Stage, breaks: Sequence[Break]) -> set[str]:
    """The packages that have the breaks, and those that import them."""
    found = {each.caller for each in breaks}
    callees = {package: stage.callees(package) for package in stage.opened}
    while more := {package for package, each in callees.items() if not found.isdisjoint(each)} - found:
        found |= more
    return found


def _context(entry: Entry) -> Hashable:
    """What of the arguments can decide a test or a callee."""
    return entry.arguments.shape, tuple(map(_outline, entry.arguments.values))


def _outline(value: Value) -> Hashable:
    seen = peek(value)
    if isinstance(seen, Function):
        return seen.node
    return identity(seen) if isinstance(seen, Const | Instance | Type) else None
