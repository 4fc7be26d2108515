"""Runs one module or one call, and notes what it loads, what it calls and which uses it comes to."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from pincheck.api import stdlib
from pincheck.engine.between.mentions import holds, may_touch
from pincheck.flow import attributes, bodies, classes, imports
from pincheck.flow.frame import Frame, Guards
from pincheck.flow.guards import catches
from pincheck.flow.modules import Module
from pincheck.flow.namespace import Namespace
from pincheck.flow.objects import (
    Arguments,
    Bound,
    Decorated,
    Descriptor,
    Function,
    Instance,
    Member,
    Partial,
    Subclass,
    Type,
    core,
)
from pincheck.flow.values import UNKNOWN, External, Unknown, Value, force, present
from pincheck.model.binding import bind
from pincheck.python import nodes
from pincheck.python.file import PythonFile
from pincheck.uses.survey import Surveyor

_OF_MANAGERS = ("__enter__", "__exit__", "__aenter__", "__aexit__")


class Entry(Struct, frozen=True):
    """A function as it is called."""

    function: Function
    arguments: Arguments


class Event(Struct, frozen=True):
    """Something that runs."""

    file: PythonFile
    node: nodes.Node
    caught: frozenset[str]
    target: Module | Entry | None
    """What it loads or calls. None for a use that is watched."""


class Walker(Surveyor):
    def __init__(self, scope: Namespace, watched: set[tuple[int, int]], caught: frozenset[str]) -> None:
        """`caught` holds what is handled further up the path."""
        super().__init__(scope)
        self.events: list[Event] = []
        self.made: list[Type] = []
        """The classes that it instantiates."""
        self._watched, self._caught = watched, caught
        self._foreign = 0
        self._is_optional = False

    def load(self) -> None:
        for statement in self._scope.block:
            frame = Frame(self._scope, statement.start)
            self.run(frame, (statement,))
            if not frame.alive:
                return

    def call(self, entry: Entry) -> None:
        function, arguments = entry.function, entry.arguments
        binding = bind(function.signature, arguments.shape)
        if not binding.faults:
            frame = bodies.bound_frame(function, arguments, binding, False)
            for name, described in list(bodies.open_frame(function).env.items())[:1]:
                frame.env[name] = described if isinstance(force(frame.env[name]), Unknown) else frame.env[name]
            frame.observer = self
            bodies.finish(frame)
            frame.observer = None

    def count(self) -> int:
        return self._foreign

    def _runs(self, frame: Frame) -> bool:
        """A test that a package makes as it loads is about the machine, so neither side is known to run."""
        if self._is_optional and not self._may_fail_to_import(frame):
            self._is_optional = False
        is_open = frame.undecided and frame.function is None and self._own
        return not (frame.guards.reason or is_open or self._is_optional)

    def _may_fail_to_import(self, frame: Frame) -> bool:
        return catches(frame.guards.caught | self._caught, "ModuleNotFoundError")

    def _note(self, frame: Frame, node: nodes.Node, package: str, targets: Iterator[Module | Entry]) -> None:
        self._foreign += package not in ("", self._own)
        if self._runs(frame):
            caught = frame.guards.caught | self._caught
            watched = [None] * ((node.start, node.end) in self._watched)
            self.events += [Event(frame.file, node, caught, target) for target in (*watched, *targets)]

    def imported(self, frame: Frame, node: nodes.Import) -> None:
        module, member = imports.module_of(frame.home, node), imports.bound(frame.home, node)
        self._note(frame, node, member.package, _loaded(module, member.value if node.name else UNKNOWN))
        is_unpinned = isinstance(module, External) and node.module.partition(".")[0] not in stdlib.NAMES
        # Nothing shows that a package with no pin is installed, and the rest of the `try` needs it.
        self._is_optional |= is_unpinned and self._may_fail_to_import(frame) and self._runs(frame)

    def read(self, frame: Frame, node: nodes.Attribute, receiver: Value, member: Member) -> None:
        found: Iterator[Module | Entry] = iter(())
        if member.getter:
            found = entries(member.getter, Arguments())
        elif isinstance(receiver, Module):
            found = _loaded(member.value)
        self._note(frame, node, member.package, found)

    def called(
        self, frame: Frame, node: nodes.Call, callee: Value, arguments: Arguments, origins: list[int], result: Value
    ) -> None:
        target = force(callee)
        self._note(frame, node, target.package, entries(target, arguments))
        if isinstance(target, Type) and self._runs(frame):
            self.made.append(target)
        if frame.file.data.endswith(b"with ", 0, node.start) and isinstance(manager := force(result), Instance):
            for name in _OF_MANAGERS:
                self._note(frame, node, "", entries(force(attributes.special(manager, name)), _any()))

    def unpacked(self, frame: Frame, target: nodes.Operation, source: nodes.Expression, value: Value) -> None:
        self._note(frame, nodes.Node(target.start, max(target.end, source.end)), "", iter(()))

    def stored(self, frame: Frame, node: nodes.Assign, target: nodes.Attribute, value: Value) -> None:
        """An assignment loads and calls nothing."""

    def defined(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef | nodes.Lambda) -> None:
        if not self._runs(frame):
            return
        super().defined(frame, node)
        if isinstance(node, nodes.ClassDef) and node.arguments:
            self._note(frame, node.arguments[0], "", _class_hooks(classes.class_of(frame.home, node)))

    def _run_at_definition(self, function: Function) -> Iterator[nodes.Expression]:
        """Reading the header of each function that is only defined would be most of the cost of a walk."""
        is_watched = any(function.node.start <= start < function.node.end for start, _ in self._watched)
        return super()._run_at_definition(function) if is_watched else iter(())

    def _override(self, frame: Frame, cls: Type, function: Function, guards: Guards) -> None:
        """An override is reached when it is called."""


class ProjectWalker(Walker):
    """Any function of the project may be called, so each that holds one of the words is run."""

    def __init__(self, scope: Namespace, words: set[bytes]) -> None:
        super().__init__(scope, set(), frozenset())
        self._words = words

    def load(self) -> None:
        for statement in self._scope.block:
            if holds(self._scope.file, statement, self._words) or isinstance(statement, nodes.Import):
                self.survey(statement)

    def defined(self, frame: Frame, node: nodes.FunctionDef | nodes.ClassDef | nodes.Lambda) -> None:
        if may_touch(frame, node, self._words):
            super().defined(frame, node)

    def called(
        self, frame: Frame, node: nodes.Call, callee: Value, arguments: Arguments, origins: list[int], result: Value
    ) -> None:
        """The arguments are worked out now, so that the tests in the callee can tell what they are."""
        if force(callee).package:
            keywords = {name: force(value) for name, value in arguments.keywords.items()}
            arguments = replace(arguments, positional=list(map(force, arguments.positional)), keywords=keywords)
        super().called(frame, node, callee, arguments, origins, result)


def _loaded(*values: Value) -> Iterator[Module]:
    """A function or a class that is handed out shows that its module was loaded, however lazily."""
    for value in values:
        found = core(force(value))
        if isinstance(found, Function | classes.Class) and not found.file.is_stub:
            found = found.scope.module
        if isinstance(found, Module) and found.package:
            top, *rest = found.symbol.split(".")
            parents = (imports.descend(found.session.top(top), rest[:count]) for count in range(len(rest)))
            yield from (module for module in (*parents, found) if isinstance(module, Module))


def entries(callee: Value, arguments: Arguments) -> Iterator[Entry]:
    """The functions of pinned packages that a call runs first. None, if it may be one of several."""
    known = [member for member in present(callee) if not isinstance(member, Unknown)]
    callee = known[0] if len(known) == 1 else UNKNOWN
    if isinstance(callee, Function):
        yield from [Entry(callee, arguments)] * bool(callee.package and not callee.file.is_stub)
    elif isinstance(callee, Bound):
        yield from entries(callee.function, arguments.after(callee.receiver))
    elif isinstance(callee, Descriptor) and callee.kind == "staticmethod":
        yield from entries(callee.function, arguments)
    elif isinstance(callee, Decorated):
        yield from entries(callee.outer, arguments)
        yield from entries(callee.inner, arguments)
    elif isinstance(callee, Partial):
        yield from entries(callee.function, Arguments(callee.arguments.positional, {}, frozenset(), True, True))
    elif isinstance(callee, Instance):
        yield from entries(force(attributes.special(callee, "__call__")), arguments)
    elif isinstance(callee, Type | Subclass):
        cls = callee.cls if isinstance(callee, Subclass) else callee
        instance = classes.any_instance(cls, cls is callee)
        yield from entries(classes.defining_function(cls, "__new__"), arguments.after(callee))
        yield from entries(force(attributes.special(instance, "__init__")), arguments)
        yield from entries(force(attributes.special(instance, "__post_init__")), _any())


def _class_hooks(cls: classes.Class) -> Iterator[Entry]:
    """What a class statement calls."""
    if found := classes.lookup(cls, "__init_subclass__", cls):
        yield from entries(core(force(found[1])), _any().after(cls))
    if isinstance(meta := classes.metaclass_of(cls), Type):
        for name in ("__new__", "__init__"):
            yield from entries(classes.defining_function(meta, name), _any())


def _any() -> Arguments:
    return Arguments(more_positional=True, more_keywords=True)
