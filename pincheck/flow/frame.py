"""The state of one run through a body, and the hooks through which its uses are seen."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from pincheck.flow.memo import Memo
from pincheck.flow.objects import Arguments, Function, Member, Type
from pincheck.flow.trace import Raised, Trace
from pincheck.flow.values import UNKNOWN, Narrowed, Value, join
from pincheck.python.file import PythonFile
from pincheck.python.nodes import Assign, Attribute, Call, ClassDef, Expression, FunctionDef, Import, Lambda, Operation

if TYPE_CHECKING:
    from pincheck.flow.modules import Module

Environment = dict[str, Value]
"""Values by name. A dotted key holds what was stored in, or learnt of, an attribute."""

END = 1 << 62


class Scope(Protocol):
    """Where names are looked up: a module, a class body or a frame."""

    module: Module
    file: PythonFile
    memo: Memo

    @property
    def symbol(self) -> str: ...

    @property
    def owner(self) -> Type | None:
        """The class whose body this is."""

    def find(self, name: str, position: int) -> Value: ...

    def enclosing(self) -> Scope:
        """The scope that functions defined here can see."""


class Guards(Struct, frozen=True):
    caught: frozenset[str] = frozenset()
    """The names of the exceptions that are handled."""
    reason: str = ""
    """Why the code may not run at this revision."""
    counted: bool = False
    """Whether a length was tested."""


class Observer(Protocol):
    def imported(self, frame: Frame, node: Import) -> None: ...

    def read(self, frame: Frame, node: Attribute, receiver: Value, member: Member) -> None: ...

    def called(
        self, frame: Frame, node: Call, callee: Value, arguments: Arguments, origins: list[int], result: Value
    ) -> None:
        """`origins` gives, for each of `arguments.values`, the index of the written argument that it came from."""

    def unpacked(self, frame: Frame, target: Operation, source: Expression, value: Value) -> None: ...

    def stored(self, frame: Frame, node: Assign, target: Attribute, value: Value) -> None: ...

    def defined(self, frame: Frame, node: FunctionDef | ClassDef | Lambda) -> None: ...

    def count(self) -> int:
        """How many uses were seen so far."""


_UNGUARDED = Guards()


class Frame:
    __slots__ = (
        "alive", "constructing", "declared", "driver", "env", "exits", "file", "function", "globals", "guards",
        "has_closures", "has_paths", "is_scope", "jumps", "made", "memo", "module", "observer", "parent", "position",
        "probed", "raised", "receiver", "returns", "session", "steps", "stores", "tests", "trace", "undecided",
        "unrolls", "yields",
    )  # fmt: skip

    def __init__(self, parent: Scope, position: int = END, function: Function | None = None) -> None:
        self.parent, self.position, self.function = parent, position, function
        self.module, self.file, self.session = parent.module, parent.file, parent.module.session
        self.memo: Memo = {}
        self.env: Environment = {}
        self.receiver: Value = UNKNOWN
        self.trace: Trace | None = None
        self.observer: Observer | None = None
        self.made: dict[str, list[tuple[Value, Arguments]]] | None = None
        """Where it is wanted, each call that the body makes, by the name that it is made under."""
        self.guards = _UNGUARDED
        self.constructing = False
        self.globals: tuple[str, ...] = ()
        self.has_closures = False
        self.alive = True
        self.has_paths = False
        self.is_scope = False
        """Whether an annotation or a waiting value may look up its names after it has run."""
        self.unrolls = function is None
        self.returns: list[Value] = []
        self.yields: list[Value] = []
        self.raised: list[Raised] = []
        self.exits: list[Environment] = []
        self.jumps: list[tuple[str, Environment]] = []
        self.stores: dict[str, list[Value]] = {}
        """What was assigned to attributes of the receiver, and to globals under `global NAME`."""
        self.declared: dict[str, Value] = {}
        self.undecided = 0
        self.tests = 0
        self.driver: str = ""
        """What of the followed call decided the enclosing tests: its `shape`, or a `value`."""
        self.probed = False
        self.steps = 0

    @property
    def home(self) -> Scope:
        """The scope that definitions here belong to."""
        return self if self.function else self.parent

    @property
    def symbol(self) -> str:
        return self.function.symbol if self.function else self.parent.symbol

    @property
    def owner(self) -> Type | None:
        return None

    def find(self, name: str, position: int = END) -> Value:
        value = self.env.get(name)
        return self.parent.find(name, self.position) if value is None else value

    def enclosing(self) -> Scope:
        return self if self.function else self.parent.enclosing()

    def release(self) -> None:
        """Values that wait refer to their frame, so only dropping them here frees either without the collector."""
        self.returns, self.exits, self.jumps, self.stores = [], [], [], {}
        if not (self.has_closures or self.is_scope):
            self.env = {}

    def merge(self, environments: list[Environment]) -> None:
        """Continue from wherever the paths that are still alive ended."""
        self.alive = bool(environments)
        if environments:
            self.env = merged(environments) if len(environments) > 1 else environments[0]


def merged(environments: list[Environment]) -> Environment:
    env = environments[0]
    for other in environments[1:]:
        if other == env:
            continue
        for name, value in other.items():
            mine = env.get(name)
            if mine is None:
                if "." not in name and not isinstance(value, Narrowed):
                    env[name] = value
            elif mine is not value:
                env[name] = join(mine, value)
        if len(env) != len(other):
            env = {n: v for n, v in env.items() if n in other or not ("." in n or isinstance(v, Narrowed))}
    return env
