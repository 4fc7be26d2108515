"""result-mismatch: a returned tuple has another length or order than its unpacking assumes.

A wrong length raises `ValueError`. A new order raises nothing, and is shown by the names in the callee's `return`
statements at the two pins.
"""

from pincheck.checks._uses import Objection, found
from pincheck.checks._words import prefers, words
from pincheck.checks.argument_moved import has_moved
from pincheck.flow.values import Items, force, present
from pincheck.model.finding import Finding
from pincheck.python.nodes import Operation
from pincheck.python.walk import last_name
from pincheck.uses.use import Unpacking

CODE = "result-mismatch"


def tuples_of(use: Unpacking) -> list[Items]:
    """Empty unless every alternative is a tuple of known length."""
    values = present(force(use.value))
    tuples = [value for value in values if isinstance(value, Items) and value.exact and value.kind == "tuple"]
    return tuples if len(tuples) == len(values) else []


def check(use: Unpacking) -> Objection | None:
    tuples = tuples_of(use)
    has_star = any(isinstance(target, Operation) and target.operator == "*" for target in use.targets)
    wanted = len(use.targets) - has_star
    if (
        use.guards.counted
        or not tuples
        or any(len(t.items) == wanted or (has_star and len(t.items) > wanted) for t in tuples)
    ):
        return None
    message = f"{use.name}() returns {len(tuples[0].items)} values, and {wanted} are unpacked"
    doubt = "" if all(each.names for each in tuples) else "only an annotation gives the length"
    doubt = "a decorator that is not understood may give another result" if use.source.trace.presumed else doubt
    return Objection("ValueError", lambda: found(use, CODE, "error", message, notes=_note("now", tuples[0])), doubt)


def _note(title: str, items: Items) -> list[tuple[str, str]]:
    return [(title, ", ".join(name or "_" for name in items.names))] if any(items.names) else []


def check_order(then: Unpacking, now: Unpacking) -> Finding | None:
    old, new = tuples_of(then), tuples_of(now)
    if len(old) != 1 or len(new) != 1 or not len(old[0].names) == len(new[0].names) == len(now.targets):
        return None
    rows = zip(now.targets, old[0].names, new[0].names, strict=True)
    moved = [row for row in rows if has_moved(row[1], row[2], old[0].names, new[0].names) and last_name(row[0]) != "_"]
    if all(prefers([words(last_name(target))], was, name) == name for target, was, name in moved):
        return None
    labels = [(target, f"now `{name}`") for target, _, name in moved]
    return found(
        now,
        CODE,
        "error",
        f"{now.name}() returns its values in another order",
        labels,
        _note("was", old[0]) + _note("now", new[0]),
    )
