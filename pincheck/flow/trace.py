"""What became of one call's arguments, as it was followed through the bodies that it reaches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

from pincheck.flow.objects import Arguments, Function, Native
from pincheck.flow.values import Items, Passed, Table, Unknown, Value
from pincheck.model.binding import Fault
from pincheck.model.signature import Kind, Signature

Fate = Literal["read", "stored", "escaped"]
Callee = Function | Native


class Place(Struct, frozen=True):
    """A parameter of a function that the call reaches."""

    callee: Callee
    signature: Signature
    index: int
    skipped: int
    """How many leading parameters the caller does not pass, such as `self`."""

    @property
    def visible(self) -> Signature:
        """The signature as the caller sees it."""
        parameters = self.signature.parameters
        hidden = sum(parameter.kind <= Kind.EITHER for parameter in parameters[: self.skipped])
        span = self.callee.span if isinstance(self.callee, Function) else self.signature.span
        return Signature(parameters[hidden:], self.signature.returns, span)

    @property
    def name(self) -> str:
        return self.signature.parameters[self.index].label


class Rejection(Struct, frozen=True):
    """A reason for a call to raise that lies in its arguments."""

    callee: Callee
    signature: Signature
    fault: Fault | None
    """None if the body raises."""
    argument: int | None = None
    message: str = ""
    doubt: str = ""
    """Why only history can show it."""
    opaque: frozenset[str] = frozenset()
    """The decorators whose effect is only presumed."""
    abstract: tuple[str, ...] = ()


class Raised(Struct, frozen=True):
    exception: str
    rejection: Rejection | None = None


class Raises(Unknown):
    """The result of a call that never returns."""

    __slots__ = ("raised",)

    def __init__(self, raised: list[Raised]) -> None:
        super().__init__()
        self.raised = raised


class Trace:
    def __init__(self, thorough: bool, compared: frozenset[str] = frozenset()) -> None:
        self.thorough = thorough
        """Whether to enter bodies that have no `*args` or `**kwargs`, for what they refuse or deprecate."""
        self.compared = compared
        """It becomes thorough if the first package that it reaches is one of these."""
        self.reached: list[Place] = []
        """Each function of a pinned package that the arguments were bound to. `index` has no meaning."""
        self.target: Callee | None = None
        """The definition under the decorators of the first one."""
        self.landings: dict[int, list[Place]] = {}
        self.renamed: dict[int, set[str]] = {}
        """The other parameters that a body assigns an argument to, as a shim does."""
        self.fates: dict[int, set[Fate]] = {}
        self.omitted: list[Place] = []
        self.deprecations: list[str] = []
        self.rejections: list[Raised] = []
        """Those of any path."""
        self.result: Value | None = None
        self.unreadable = ""
        """Why a callee that the arguments reach first has no signature."""
        self.presumed: set[str] = set()
        self.swallowed: set[int | None] = set()
        """The arguments that a callee refuses, where a wrapper catches that."""
        self.handed_on: set[int] = set()
        """The arguments that go by keyword to something that cannot be read."""

        self.doubt = ""
        self.opaque: frozenset[str] = frozenset()
        self.expected: set[object] = set()
        """The definitions that decorators' wrappers should reach."""
        self.entered: list[object] = []
        self.budget = 60
        self.depth = 0
        self.undecided = 0
        self.lost = 0

    def shimmed(self, index: int) -> set[str]:
        return self.renamed.get(index, set())

    def hand_on(self, arguments: Arguments) -> None:
        """Something that cannot be read may get them."""
        self.mark(arguments.values, "escaped")
        self.handed_on.update(value.index for value in arguments.keywords.values() if isinstance(value, Passed))

    def mark(self, values: Iterable[Value], fate: Fate) -> None:
        for value in values:
            if isinstance(value, Passed):
                if not value.landed:
                    self.fates.setdefault(value.index, set()).add(fate)
            elif isinstance(value, (Table, Items)) and value.tracked:
                self.lost += fate != "read"
                self.mark(value.entries.values() if isinstance(value, Table) else value.items, fate)


def is_tracked(value: Value) -> bool:
    return not value.landed if isinstance(value, Passed) else isinstance(value, (Table, Items)) and value.tracked
