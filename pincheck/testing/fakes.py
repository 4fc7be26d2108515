"""Stand-ins for a function, a class and a module."""

from collections.abc import Callable
from importlib.machinery import ModuleSpec
from inspect import iscoroutine
from types import ModuleType
from typing import Any

from pincheck.model.binding import Fault, Shape, bind
from pincheck.model.errors import NoVerdictError
from pincheck.model.signature import Kind, Signature

Lookup = Callable[[str], Any]
"""Gives the stand-in of a member, or raises `AttributeError`."""


class FakeFunction:
    """Binds each call with the pinned signature. `calls` has, for each, what was passed by its parameter's name."""

    def __init__(self, name: str, signatures: tuple[Signature, ...], result: Callable[[], Any], is_async: bool) -> None:
        self.__qualname__, self.__name__ = name, name.rpartition(".")[2]
        self._signatures, self._result, self._is_async = signatures, result, is_async
        self.calls: list[dict[str, Any]] = []

    def reset(self) -> None:
        self.calls = []
        for name in ("return_value", "side_effect"):
            vars(self).pop(name, None)

    def __getattr__(self, name: str) -> Any:
        if name == "return_value":
            return vars(self).setdefault(name, self._result())
        raise AttributeError(f"the stand-in for {vars(self).get('__qualname__')} has no attribute {name!r}")

    def __call__(self, /, *values: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        if not self._signatures:
            raise NoVerdictError(f"the signature of {self.__qualname__} is not known. Set a stand-in of your own.")
        bindings = [(each, bind(each, Shape(len(values), tuple(named)))) for each in self._signatures]
        signature, binding = min(bindings, key=lambda pair: len(pair[1].faults))
        if binding.faults:
            raise TypeError(f"{signature.render(self.__name__)} {_refusal(binding.faults[0], len(values))}")
        call: dict[str, Any] = {}
        for key, index in sorted(binding.places.items(), key=lambda place: place[1]):
            parameter, value = signature.parameters[index], values[key] if isinstance(key, int) else named[key]
            name = parameter.label or f"#{index + 1}"
            if parameter.kind == Kind.VAR_POSITIONAL:
                value = (*call.get(name, ()), value)
            elif parameter.kind == Kind.VAR_KEYWORD:
                value = {**call.get(name, {}), key: value}
            call[name] = value
        self.calls.append(call)
        return self._answer_later(values, named) if self._is_async else self._answer(values, named)

    async def _answer_later(self, values: tuple[Any, ...], named: dict[str, Any]) -> Any:
        answer = self._answer(values, named)
        return await answer if iscoroutine(answer) else answer

    def _answer(self, values: tuple[Any, ...], named: dict[str, Any]) -> Any:
        effect = vars(self).get("side_effect")
        if isinstance(effect, BaseException) or (isinstance(effect, type) and issubclass(effect, BaseException)):
            raise effect
        return effect(*values, **named) if effect else self.return_value


def _refusal(fault: Fault, count: int) -> str:
    return {
        "missing": f"is missing {', '.join(map(repr, fault.missing))}",
        "too-many": f"takes at most {fault.argument} positional arguments but {count} were given",
        "unknown-keyword": f"got an unexpected keyword argument {fault.argument!r}",
        "positional-only": f"takes {fault.argument!r} by position only",
        "duplicate": f"got multiple values for argument {fault.argument!r}",
    }[fault.kind]


class FakeClass(type):
    """Its `calls` are those of its constructor. A method's calls are those on any instance."""

    def __getattr__(cls, name: str) -> Any:
        return cls._pinned_constructor.calls if name == "calls" else cls._pinned_lookup(name)


def fake_class(
    name: str, bases: tuple[type, ...], constructor: FakeFunction, lookup: Lookup, methods: list[str]
) -> FakeClass:
    """`methods` are put in the class itself, because `super()` and operators look nowhere else."""

    def construct(self: object, /, *values: Any, **named: Any) -> None:
        __tracebackhide__ = True
        constructor(*values, **named)

    module, _, plain = name.rpartition(".")
    body: dict[str, Any] = {method: _Member(lookup, method) for method in methods}
    body |= {
        "__module__": module,
        "__init__": construct,
        "__getattr__": lambda _, attribute: lookup(attribute),
        "_pinned_constructor": constructor,
        "_pinned_lookup": staticmethod(lookup),
    }
    return FakeClass(plain, bases, body)


class _Member:
    def __init__(self, lookup: Lookup, name: str) -> None:
        self._lookup, self._name = lookup, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self._lookup(self._name)


def fake_module(module: ModuleType, lookup: Lookup, names: Callable[[], list[str]]) -> None:
    """Make the module a stand-in, and drop whatever a test has set on it."""

    def find(name: str) -> Any:
        return [each for each in names() if not each.startswith("_")] if name == "__all__" else lookup(name)

    name = module.__name__
    vars(module).clear()
    vars(module).update(__name__=name, __spec__=ModuleSpec(name, None, is_package=True), __path__=[], __getattr__=find)
