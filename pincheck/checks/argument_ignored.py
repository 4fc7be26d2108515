"""argument-ignored: an argument that had an effect now goes to `**kwargs` or `*args`, where nothing reads it.

The call still runs, without what the argument asked for. Look for the parameter's new name in the signature.
"""

import re

from pincheck.api import stdlib
from pincheck.api.sites import GAP
from pincheck.checks._uses import called, found, listed, signature_note, taking
from pincheck.flow import imports
from pincheck.flow.modules import Module
from pincheck.flow.objects import Function
from pincheck.flow.trace import Raises
from pincheck.flow.values import External
from pincheck.model.finding import Finding
from pincheck.python.nodes import Import
from pincheck.python.walk import statements_in
from pincheck.uses.use import Invocation, Slot

CODE = "argument-ignored"


def ignored_slots(then: Invocation, now: Invocation) -> list[tuple[Slot, str]]:
    """Each with the name that it had."""
    if now.trace.unreadable or not now.trace.reached or isinstance(now.trace.result, Raises):
        return []
    return [
        (new, new.keyword or (old.places[0].name if old.places else f"#{new.index + 1}"))
        for old, new in zip(then.slots, now.slots, strict=False)
        if old.key == new.key
        and not new.places
        and new.keyword not in now.arguments.possible
        and (_is_ignored(now, new) or _is_orphaned(old, now, new))
        and _had_effect(then, old, is_dropped=not now.trace.fates.get(new.index))
    ]


def is_out_of_sight(use: Invocation, slot: Slot) -> bool:
    """Whether only a search of the package can tell if a keyword is used."""
    return bool(slot.keyword) and not slot.places and "read" not in use.trace.fates.get(slot.index, ())


def _is_ignored(use: Invocation, slot: Slot) -> bool:
    fates = use.trace.fates.get(slot.index, set())
    if slot.index in use.trace.swallowed and "read" not in fates and slot.index not in use.trace.handed_on:
        return True
    return not fates or (bool(slot.keyword) and fates == {"stored"} and not _is_asked_for(use, slot.keyword))


def _is_orphaned(old: Slot, use: Invocation, slot: Slot) -> bool:
    """It goes out of sight, though the package used it itself and now has nothing that takes it."""
    was, name = old.places[0].callee if old.places else None, slot.keyword
    if (
        name
        and was is None
        and use.trace.fates.get(slot.index) == {"escaped"}
        and slot.index not in use.trace.handed_on
    ):
        return _is_nowhere(use, name, rf"\b{name}\b") and not _is_asked_for(use, name)
    if not (name and isinstance(was, Function)) or was.file.is_stub or "read" in use.trace.fates.get(slot.index, ()):
        return False
    if re.search(rf"\b{name}=|['\"]{name}['\"]|locals\(".encode(), was.file.data[was.header.end : was.node.end]):
        return False  # It was passed on by name, as it may still be.
    taken = rf"['\"]{name}['\"]|\bset_{name}\b|\.{name} *=[^=]|(?:^ *|, *){name} *(?:[:=,]|\):)"
    return _is_nowhere(use, name, taken)


def _is_nowhere(use: Invocation, keyword: str, pattern: str) -> bool:
    """Whether the call reaches only source, and none of the packages that hold it matches the pattern."""
    callees = [place.callee for place in use.trace.reached]
    modules = [callee.scope.module for callee in callees if isinstance(callee, Function) and not callee.file.is_stub]
    return len(modules) == len(callees) and not any(m.provider.first_match(keyword, pattern) for m in modules)


def _had_effect(use: Invocation, slot: Slot, *, is_dropped: bool) -> bool:
    """A keyword that only goes out of sight may be mere data, unless the package's code named it."""
    fates = use.trace.fates.get(slot.index, set())
    is_named = not slot.keyword or any(place.name == slot.keyword for place in slot.places)
    if not (is_named or is_dropped or _was_known(use, slot.keyword)):
        return False
    if slot.places:
        callee, name = slot.places[-1].callee, slot.places[-1].name
        return (
            not isinstance(callee, Function)
            or callee.file.is_stub
            or callee.file.mentions(name, callee.header.end, callee.node.end)
            or callee.file.mentions("locals", callee.header.end, callee.node.end)
        )
    return "read" in fates or (bool(slot.keyword and fates - {"stored"}) and _is_asked_for(use, slot.keyword))


def _was_known(use: Invocation, keyword: str) -> bool:
    """Whether the files that the call reaches name the keyword in their code, or the package looks it up."""
    quoted = rf"['\"]{keyword}['\"]"
    named = rf"{quoted}|{taking(keyword)}".encode()
    files = {place.callee.file for place in use.trace.reached if isinstance(place.callee, Function)}
    looked_up = rf"(?:[\w)\]]\[|\.(?:get|pop|setdefault)\(){GAP}{quoted}|{quoted} +(?:not +)?in\b|def set_{keyword}\b"
    return any(re.search(named, file.data) for file in files) or not _is_nowhere(use, keyword, looked_up)


def _is_asked_for(use: Invocation, keyword: str) -> bool:
    """A dict that is kept may be read, or spread into a call, in its own folder or in whatever that imports."""
    pattern = rf"['\"]{keyword}['\"]|[(,]\s*{keyword} *[=:,)]|\.{keyword}\b"
    for module in {place.callee.scope.module for place in use.trace.reached if isinstance(place.callee, Function)}:
        folder = module.location.source.rpartition("/")[0]
        if module.provider.first_match(keyword, pattern, folder):
            return True
        nodes = (
            node for node in statements_in(module.source.block if module.source else ()) if isinstance(node, Import)
        )
        for value in (imports.module_of(module.source, node) for node in nodes if module.source):
            if not isinstance(value, Module):
                is_asked = not (isinstance(value, External) and value.symbol.partition(".")[0] in stdlib.NAMES)
            elif value.package != module.package:
                is_asked = bool(value.provider.first_match(keyword, pattern))
            else:
                is_asked = value.source is None or re.search(pattern.encode(), value.source.file.data) is not None
            if is_asked:
                return True
    return False


def check(then: Invocation, now: Invocation) -> Finding | None:
    ignored = ignored_slots(then, now)
    target = now.target
    if not ignored or target is None:
        return None
    message = f"{called(target)}() no longer reads {listed(name for _, name in ignored)}"
    notes = [*signature_note("was", then.target), *signature_note("now", target)]
    return found(now, CODE, "error", message, [(slot.argument, "ignored") for slot, _ in ignored], notes)
