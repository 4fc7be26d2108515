"""Chooses the pins in build files that provide an import that no manifest does."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from pincheck.engine.code import Code
from pincheck.engine.lineup import Lineup
from pincheck.engine.shelf import Revision, Shelf
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.settings.names import normalised

_MOST_NAMES = 5


class Choice(Struct):
    pins: list[Pin] = []
    unread: dict[Pin, str] = {}
    """Why each pin that was tried could not be opened."""
    notes: list[str] = []
    problems: list[str] = []


def choose(
    shelf: Shelf, code: Code, candidates: Sequence[Pin], unowned: Collection[str], passed_over: Sequence[str]
) -> Choice:
    """A build pin may be a whole compiler, so those that are named like an import are opened first."""
    choice, wanted = Choice(), set(unowned)
    found = {p.package: p for p in reversed(candidates) if any(map(code.loads, shelf.rules.libraries_of(p.package)))}
    names = Lineup(shelf, code.provider, {pin.package: Revision(pin) for pin in candidates})
    alike = {package for name in wanted for package in names.named_like(name)}
    for is_alike in (True, False):
        tried = [pin for pin in candidates if wanted and (pin.package in alike) == is_alike]
        shelf.attempt_all(map(Revision, tried))
        provided = set[str]()
        for pin in tried:
            if isinstance(opened := shelf.attempt(Revision(pin)), NoVerdictError):
                choice.unread[pin] = str(opened)
            elif given := wanted & opened.provider.roots.keys():
                found.setdefault(pin.package, pin)
                provided |= set(filter(opened.provider.is_whole, given))
        wanted -= provided
    needed = {package for name in wanted for package in names.named_like(name)}
    for pin in choice.unread:
        if pin.package in needed:  # Checking it then gives no verdict, with the cause.
            found.setdefault(pin.package, pin)
    choice.pins = list(found.values())
    unpinned = set(map(normalised, wanted)) - found.keys()
    choice.problems = [why for why in passed_over if _subjects(why) & unpinned]
    doubts = [why for pin, why in choice.unread.items() if pin.package not in found]
    doubts += [why for why in passed_over if why not in choice.problems]
    if wanted and doubts:
        listed = ", ".join(sorted(wanted)[:_MOST_NAMES]) + (" and more" if len(wanted) > _MOST_NAMES else "")
        choice.notes = [f"No pin provides {listed}. These pins in build files cannot be read, and might:", *doubts]
    return choice


def _subjects(why: str) -> set[str]:
    """The repositories and packages that a message quotes."""
    return {normalised(name) for name in re.findall(r"['/]([\w.-]+?)(?:\.git\b|/archive/|[@#'\[=<>~!])", why)}
