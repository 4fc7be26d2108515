"""Whether compiled code may give an object attributes that no Python source binds."""

import re

from pincheck.flow import attributes, classes
from pincheck.flow.frame import END
from pincheck.flow.objects import Function, Native, Type, Unread, core
from pincheck.flow.values import Value, force, members

_HANDS_ITSELF_OVER = re.compile(rb"\n[ \t]+(?!self\.)([\w.]+)\(\s*self *[,)]")
"""A statement that drops the result, so it is there for what it does to the object."""


def is_filled_by_compiled_code(cls: Type) -> bool:
    for entry in classes.ancestors(cls):
        names = _HANDS_ITSELF_OVER.findall(entry.file.data, entry.node.start, entry.node.end) if entry.package else ()
        if any(_is_compiled(each) for name in set(names) for each in members(_named(entry, name.decode()))):
            return True
    return False


def _named(cls: classes.Class, dotted: str) -> Value:
    first, *rest = dotted.split(".")
    return attributes.along(force(cls.scope.enclosing().find(first, END)), rest)


def _is_compiled(callee: Value) -> bool:
    inner = core(callee)
    return isinstance(inner, Native | Unread) or (isinstance(inner, Function) and inner.file.is_stub)
