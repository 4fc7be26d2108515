"""Functions of the standard library, and idioms, whose results the evaluator knows without their source."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from pincheck.flow import annotations as annotated
from pincheck.flow import attributes, calls, classes, conditions, containers, imports, modules, operators, protocols
from pincheck.flow.containers import constant
from pincheck.flow.objects import (
    Arguments,
    Bound,
    Decorated,
    Descriptor,
    Function,
    Instance,
    Missing,
    Native,
    Partial,
    Subclass,
    Type,
    core,
)
from pincheck.flow.trace import Trace
from pincheck.flow.values import (
    NONE,
    PROBE,
    UNKNOWN,
    Const,
    External,
    Items,
    Passed,
    Settle,
    System,
    Table,
    Unknown,
    Value,
    force,
    join,
    peek,
    present,
)
from pincheck.settings.names import normalised

if TYPE_CHECKING:
    from pincheck.flow.session import Session

_IDENTITY = External("typing.final")
_CONSTANT_TYPES = {f"builtins.{kind.__name__}": kind for kind in (str, int, float, bool, tuple, list, dict, bytes, set)}


class Invocation(Struct):
    session: Session
    name: str
    arguments: Arguments
    trace: Trace | None
    how: Settle

    def at(self, position: int, keyword: str = "") -> Value:
        return self.how(self.arguments.get(position, keyword))


def external(receiver: External, name: str) -> Value:
    symbol = f"{receiver.symbol}.{name}"
    if isinstance(receiver, System) and name == "version_info":
        return Items("tuple", tuple(Const(part, True) for part in (*receiver.version, 99, "final", 0)))
    is_version = name.strip("_").lower() in ("version", "version_info", "hexversion") and name not in _NOT_NUMBERS
    return PROBE if is_version or symbol in ("sys.version", "sys.hexversion") else External(symbol)


def call(session: Session, name: str, arguments: Arguments, trace: Trace | None, how: Settle) -> Value:
    handler = KNOWN.get(name)
    result = handler(Invocation(session, name, arguments, trace, how)) if handler else None
    if trace and (result is None or name not in _KEEP_TRACK):
        calls.lose(trace, arguments)
    return operators.vague(*map(peek, arguments.values[:3])) if result is None else result


def _container(call: Invocation) -> Value | None:
    kind = call.name.rpartition(".")[2]
    kind = {"sorted": "list", "frozenset": "set", "reversed": "iterator", "iter": "iterator"}.get(kind, kind)
    if not call.arguments.positional:
        return Items(kind, ())
    items = containers.sequence(call.at(0))
    if items is None:
        source = call.arguments.positional[0]
        return PROBE if peek(source).probe else Items(kind, (protocols.element(call.session, source),), False)
    if call.trace and isinstance(call.at(0), Table):
        call.trace.mark([call.at(0)], "escaped")
    keeps_order = call.name.endswith(("list", "tuple", "iter")) or all(isinstance(item, Const) for item in items.items)
    return Items(kind, items.items, items.exact and keeps_order, items.tracked)


def _dict(call: Invocation) -> Value:
    table = containers.updated(Table({}), call.at(0)) if call.arguments.positional else Table({})
    return containers.updated(table, containers.keyword_table(call.arguments))


def _copy(call: Invocation) -> Value:
    value = call.at(0)
    return containers.call(value, "copy", Arguments(), None)[0] if isinstance(value, (Table, Items)) else value


def _len(call: Invocation) -> Value | None:
    value = peek(call.arguments.get(0))
    if isinstance(value, Items) and value.kind == "set" and len(value.items) > 1:
        return None  # Its items may be equal.
    if isinstance(value, (Table, Items)) and value.exact:
        Passed.shapes += value.tracked
        return Const(len(value.entries if isinstance(value, Table) else value.items))
    return operators.fold(len, value)


def _conversion(call: Invocation) -> Value | None:
    value = peek(call.arguments.get(0))
    if call.name == "builtins.bool" and (truth := operators.truth(value)) is not None:
        return Const(truth, value.probe)
    return operators.fold(_CONSTANT_TYPES[call.name], value) if len(call.arguments.values) == 1 else None


def _map(call: Invocation) -> Value | None:
    function, items = peek(call.arguments.get(0)), peek(call.arguments.get(1))
    if (
        isinstance(function, External)
        and function.symbol in ("builtins.int", "builtins.str")
        and isinstance(items, Items)
    ):
        kind = _CONSTANT_TYPES[function.symbol]
        return Items("iterator", tuple(operators.fold(kind, peek(item)) for item in items.items), items.exact)
    return None


def _pairs(call: Invocation) -> Value:
    known = [peek(value) for value in call.arguments.positional]
    exact = [each for each in known if isinstance(each, Items) and each.exact and not each.tracked]
    if call.name.endswith("zip") and known and len(exact) == len(known) and not call.arguments.more_positional:
        return Items(
            "iterator", tuple(Items("tuple", row) for row in zip(*(each.items for each in exact), strict=False))
        )
    sources = [protocols.element(call.session, value) for value in call.arguments.positional]
    parts = (UNKNOWN, *sources[:1]) if call.name.endswith("enumerate") else tuple(sources)
    return Items("iterator", (Items("tuple", parts, not call.arguments.more_positional),), False)


def _next(call: Invocation) -> Value:
    return join(protocols.element(call.session, call.arguments.get(0)), call.arguments.get(1, default=NONE))


def _found(call: Invocation) -> tuple[Value, bool | None, bool]:
    """An attribute that is asked for by name, whether it is there, and whether a revision decides that."""
    receiver, name = call.at(0), constant(peek(call.arguments.get(1)))
    if not isinstance(name, str):
        return operators.vague(peek(call.arguments.get(1))), None, False
    member = attributes.find(receiver, name)
    is_probe = bool(member.package and (member.owner or isinstance(receiver, Unknown))) or isinstance(
        receiver, External
    )
    if isinstance(member.value, Missing):
        is_certain = not member.value.doubt
        return member.value, False if is_certain else None, is_probe
    is_certain = isinstance(receiver, (modules.Module, Type)) or isinstance(core(peek(member.value)), Function)
    if isinstance(receiver, Unknown):
        return member.value, None, is_probe or name.startswith("__ver")
    return (
        member.value,
        True if member.owner and is_certain and not isinstance(force(member.value), Unknown) else None,
        is_probe,
    )


def _hasattr(call: Invocation) -> Value:
    if call.trace or isinstance(call.arguments.get(0), Passed):
        return UNKNOWN
    _, is_there, is_probe = _found(call)
    return Const(is_there, is_probe) if is_there is not None else PROBE if is_probe else UNKNOWN


def _getattr(call: Invocation) -> Value:
    if call.trace and call.how is not force and not isinstance(peek(call.arguments.get(0)), modules.Module):
        return UNKNOWN
    value, is_there, is_probe = _found(call)
    if len(call.arguments.positional) < 3 or is_there:
        return Missing(value.owner, value.name, "", value.doubt) if isinstance(value, Missing) else value
    default = call.at(2)
    if is_there is False:
        return operators.as_probe(default) if isinstance(default, Const) else default
    return join(PROBE if is_probe else UNKNOWN if isinstance(value, Missing) else value, default)


def _isinstance(call: Invocation) -> Value:
    value = peek(call.arguments.get(0))
    if not isinstance(value, Const):
        return operators.vague(value)
    wanted = conditions.class_list(call.arguments.get(1))
    kinds = [_CONSTANT_TYPES.get(entry.symbol) if isinstance(entry, External) else None for entry in wanted]
    if any(kind is not None and isinstance(value.value, kind) for kind in kinds):
        return Const(True)
    return Const(False) if all(kinds) else UNKNOWN


def _callable(call: Invocation) -> Value:
    value = peek(call.arguments.get(0))
    is_callable = isinstance(value, (Function, Bound, Type, Native, Partial, Decorated))
    return Const(is_callable, value.probe) if is_callable or isinstance(value, Const) else operators.vague(value)


def _type(call: Invocation) -> Value:
    value = call.at(0)
    if not isinstance(value, Instance) or len(call.arguments.values) != 1 or classes.is_for_types(value.cls):
        return UNKNOWN
    return value.cls if value.exact else Subclass(value.cls)


def _descriptor(call: Invocation) -> Value:
    name = call.name.rpartition(".")[2]
    kind = next((kind for kind in ("staticmethod", "classmethod") if kind in name), "property")
    return Descriptor(kind, call.at(0, "fget"))


def _same(call: Invocation) -> Value:
    """Gives its first argument back, or with options only, a decorator that does."""
    first = call.at(0)
    takes_options = call.name.endswith(("lru_cache", "deprecated", "dataclass_transform", "same-signature"))
    return _IDENTITY if takes_options and not isinstance(core(first), (Function, Type, Native)) else first


def _context_manager(call: Invocation) -> Value:
    function = call.at(0)
    return function.changed(gives="context") if isinstance(function, Function) else function


def _partial(call: Invocation) -> Value | None:
    arguments = call.arguments
    if not arguments.positional:
        return None
    rest = Arguments(
        arguments.positional[1:],
        arguments.keywords,
        arguments.possible,
        arguments.more_positional,
        arguments.more_keywords,
    )
    return Partial(force(arguments.positional[0]), rest)


def _cast(call: Invocation) -> Value:
    value, kind = call.arguments.get(1), call.at(0)
    if call.trace or call.how is not force:
        return value
    return classes.any_instance(kind) if isinstance(kind, Type) else value


def _import(call: Invocation) -> Value | None:
    name, package = constant(call.at(0, "name")), constant(call.at(1, "package"))
    if not isinstance(name, str):
        return None
    if name.startswith(".") and isinstance(package, str):
        level = len(name) - len(name.lstrip("."))
        name = ".".join(filter(None, (package.rsplit(".", level - 1)[0], name.lstrip("."))))
    first, *rest = name.split(".")
    is_top = call.name == "builtins.__import__" and len(call.arguments.values) == 1
    found = imports.descend(call.session.top(first), [] if is_top else rest) if first else UNKNOWN
    if call.name.endswith("find_spec"):
        return (
            Const(None, True) if isinstance(found, Missing) and not found.doubt else PROBE if found.package else UNKNOWN
        )
    return UNKNOWN if isinstance(found, Missing) else found


def _version(call: Invocation) -> Value:
    from packaging.version import Version

    value = operators.fold(Version, peek(call.arguments.get(0)))
    return value if isinstance(value, Const) else PROBE


def _installed_version(call: Invocation) -> Value:
    name = constant(peek(call.arguments.get(0)))
    if not isinstance(name, str):
        return PROBE
    call.session.note(normalised(name))
    version = call.session.world.packages.version_of(name)
    return Const(version, True) if version else PROBE


def _signature(call: Invocation) -> Value:
    return (
        PROBE if any(member.package for member in present(force(call.arguments.get(0)))) and not call.trace else UNKNOWN
    )


def _vars(call: Invocation) -> Value | None:
    return _signature(call) if isinstance(call.at(0), (modules.Module, Type)) else None


def _variable(call: Invocation) -> Value:
    return annotated.Variable(str(constant(call.at(0))), call.arguments.get(-1, "bound"))


def _names(
    module: str, names: str, handler: Callable[[Invocation], Value | None]
) -> dict[str, Callable[[Invocation], Value | None]]:
    return {f"{module}.{name}" if module else name: handler for name in names.split()}


KNOWN: dict[str, Callable[[Invocation], Value | None]] = {
    **_names("builtins", "list tuple set frozenset sorted reversed iter", _container),
    **_names("builtins", "str int float bool", _conversion),
    **_names("builtins", "enumerate zip", _pairs),
    **_names("builtins", "staticmethod classmethod property", _descriptor),
    **_names("abc", "abstractproperty abstractclassmethod abstractstaticmethod", _descriptor),
    **_names(
        "typing",
        "final overload override no_type_check runtime_checkable deprecated dataclass_transform type_check_only",
        _same,
    ),
    **_names("functools", "cache lru_cache total_ordering singledispatch update_wrapper", _same),
    **_names("", "abc.abstractmethod warnings.deprecated atexit.register enum.unique same-signature", _same),
    **_names("contextlib", "contextmanager asynccontextmanager", _context_manager),
    **_names("copy", "copy deepcopy", _copy),
    **_names("inspect", "signature getfullargspec getargspec", _signature),
    **_names("", "importlib.import_module importlib.util.find_spec builtins.__import__ import-or-skip", _import),
    **_names("", "builtins.dict collections.OrderedDict", _dict),
    "builtins.len": _len,
    "builtins.map": _map,
    "builtins.next": _next,
    "builtins.hasattr": _hasattr,
    "builtins.getattr": _getattr,
    "builtins.isinstance": _isinstance,
    "builtins.callable": _callable,
    "builtins.type": _type,
    "builtins.dir": _signature,
    "builtins.vars": _vars,
    "contextlib.closing": lambda call: Items("context", (call.arguments.get(0),)),
    "functools.cached_property": _descriptor,
    "functools.wraps": lambda _: _IDENTITY,
    "functools.partial": _partial,
    "typing.cast": _cast,
    "typing.TypeVar": _variable,
    "version": _version,
    "installed-version": _installed_version,
    "probe": lambda _: PROBE,
}
_NOT_NUMBERS = ("version", "Version")
"""A module and a class, as in `packaging.version.Version`."""
_KEEP_TRACK = frozenset(
    f"builtins.{name}" for name in ("len", "bool", "dict", "list", "tuple", "isinstance", "callable", "hasattr")
) | {"typing.cast", "copy.copy", "copy.deepcopy"}
