"""Whether a test is skipped at this revision, or expected to fail."""

from collections.abc import Iterable

from pincheck.flow import conditions, imports
from pincheck.flow.bits import SKIPS_MODULE
from pincheck.flow.frame import Frame, Scope
from pincheck.flow.modules import Module
from pincheck.flow.namespace import Namespace
from pincheck.python.nodes import Assign, Call, Evaluate, Expression, If, Import, Name, Operation
from pincheck.python.walk import last_name

SKIPPED = "its test is skipped or expected to fail"
_LONGEST_CHAIN = 4


def is_marked(scope: Scope, marks: Iterable[Expression], depth: int = 0) -> bool:
    for mark in marks:
        name = last_name(mark).lower()
        if name in ("skipif", "skipunless") and isinstance(mark, Call) and mark.arguments:
            if _may_be(scope, mark.arguments[0].value, name == "skipif"):
                return True
        elif (
            name in ("skip", "xfail", "expectedfailure")
            or (isinstance(mark, Operation) and is_marked(scope, mark.operands, depth))
            or (isinstance(mark, Name) and _names_mark(scope.module.source, mark.id, depth))
        ):
            return True
    return False


def is_module_skipped(scope: Namespace, position: int) -> bool:
    if _names_mark(scope, "pytestmark", 0):
        return True
    return SKIPS_MODULE in scope.file.data and any(
        isinstance(inner, Evaluate) and last_name(inner.value) == "skip" and _may_be(scope, node.test, True)
        for node in scope.block
        if isinstance(node, If) and node.end <= position
        for inner in node.body
    )


def _may_be(scope: Scope, test: Expression, outcome: bool) -> bool:
    """Only a test of a version or a feature counts. Under any other, the code runs somewhere."""
    verdict = conditions.decide(Frame(scope, test.start), test)
    return verdict.probe and verdict.truth is not (not outcome)


def _names_mark(scope: Namespace | None, name: str, depth: int) -> bool:
    if scope is None or depth > _LONGEST_CHAIN or not scope.module.provider.is_project:
        return False
    scope.note(name)
    node = scope.sites[name][-1].statement if name in scope.sites else None
    if isinstance(node, Import) and node.name and isinstance(home := imports.module_of(scope, node), Module):
        return home.provider.is_project and _names_mark(home.source, node.name, depth + 1)
    return isinstance(node, Assign) and node.value is not None and is_marked(scope, [node.value], depth + 1)
