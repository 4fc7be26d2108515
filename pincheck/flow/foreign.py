"""ctypes: the C library that a handle stands for, and the values that are wrapped for it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pincheck.flow import expressions
from pincheck.flow.frame import Frame
from pincheck.flow.objects import Arguments
from pincheck.flow.values import UNKNOWN, Const, External, Value, force, inferred, join_all, members, present
from pincheck.python.nodes import Call, Expression, Name
from pincheck.python.origins import Locals
from pincheck.python.walk import subexpressions
from pincheck.rules.libraries import library_name

KNOWN = re.compile(r"ctypes\.(?:(?:C|Py|Win)DLL|\w+\.LoadLibrary|POINTER|byref|pointer|c_\w+)")
LOADERS = ("DLL", "LoadLibrary")
"""The ends of their names. The parts of the path are looked up in the frame, once the handle is needed."""
_MOST_NAMES = 20


class Boxed(Value):
    """A ctypes scalar as it was made, or a pointer to a value. C code may have changed it since."""

    __slots__ = ("content", "is_pointer")

    def __init__(self, content: Value, is_pointer: bool) -> None:
        self.content, self.is_pointer = content, is_pointer


def result(frame: Frame, node: Call, symbol: str, arguments: Arguments) -> Value:
    """Of calling a name in ctypes."""
    name, first = symbol.rpartition(".")[2], arguments.get(0, "name")
    if name == "POINTER":
        return External("ctypes.c_void_p")
    if name.startswith("c_") or name in ("byref", "pointer"):
        return Boxed(first, not name.startswith("c_"))
    return inferred(lambda: _library(frame, node.arguments[0].value, first)) if node.arguments else UNKNOWN


def _library(frame: Frame, node: Expression, path: Value) -> Value:
    paths = present(force(path))
    found = [_module(frame, each) for each in paths]
    if not any(isinstance(each, Const) for each in paths):
        found = [module for part in _parts(frame, node) if (module := _module(frame, part)) is not UNKNOWN]
    return join_all(found)


def _module(frame: Frame, path: Value) -> Value:
    name = library_name(path.value) if isinstance(path, Const) and isinstance(path.value, str) else ""
    return frame.session.top(name) if frame.session.world.packages.has_library(name) else UNKNOWN


def _parts(frame: Frame, node: Expression) -> Iterator[Value]:
    """The values that a path is put together from, as in `os.path.join(root, NAME)` and `find_library(NAME)`."""
    scopes = [Locals(frame.function.body if frame.function else ()), Locals(frame.file.outline.statements)]
    pending = [node]
    for _ in range(_MOST_NAMES):
        for part in subexpressions(pending.pop()) if pending else ():
            if not isinstance(part, Call):
                yield from members(force(expressions.unobserved(frame, part)))
            if isinstance(part, Name) and (source := scopes[0].source(part) or scopes[1].source(part)):
                pending.append(source)
