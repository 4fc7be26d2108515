"""Names that a test gives as strings, to replace what they stand for."""

from collections.abc import Iterator

from pincheck.flow import attributes, containers, modules
from pincheck.flow.objects import Arguments, Member, Missing
from pincheck.flow.session import Session, idiom
from pincheck.flow.values import Value, force, peek
from pincheck.python.nodes import Argument, Call
from pincheck.python.walk import dotted

NAMES = ("patch", "object", "setattr", "delattr")
_BY_PATH = ("mocker.patch", "mock.patch", "monkeypatch.setattr", "monkeypatch.delattr")
_BY_OBJECT = ("patch.object", "monkeypatch.setattr", "monkeypatch.delattr")


def targets(session: Session, call: Call, callee: Value, arguments: Arguments) -> Iterator[tuple[Argument, Member]]:
    names = idiom(callee), dotted(call.function)
    is_by_path, is_by_object = (any(name.endswith(ends) for name in names) for ends in (_BY_PATH, _BY_OBJECT))
    if not (is_by_path or is_by_object) or arguments.more_keywords or {"create", "raising"} & arguments.keywords.keys():
        return
    first, second = (containers.constant(peek(arguments.get(index))) for index in (0, 1))
    if is_by_path and isinstance(first, str) and all(part.isidentifier() for part in first.split(".")):
        top, *rest = first.split(".")
        value = session.top(top)
        for index, name in enumerate(rest, 1):
            member = attributes.find(value, name)
            # A module's own use of a builtin can be patched, though the module does not hold it.
            if isinstance(value, modules.Module) and name in ("open", "input", "print"):
                return
            value = force(member.value)
            if index == len(rest) or isinstance(value, Missing):
                yield call.arguments[0], member
                return
    elif is_by_object and isinstance(second, str) and len(call.arguments) > 1:
        yield call.arguments[1], attributes.find(force(arguments.get(0)), second)
