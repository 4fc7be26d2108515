"""A package's API at one revision, whether or not the project pins it."""

from collections.abc import Sequence
from pathlib import Path

from pincheck.api.provider import Provider
from pincheck.engine.lineup import Lineup
from pincheck.engine.shelf import Revision
from pincheck.engine.workers import room
from pincheck.engine.workspace import Workspace
from pincheck.model.definition import Definition
from pincheck.model.options import Access, Options, Settings
from pincheck.model.pin import Pin
from pincheck.pins.requirement import parse_requirement
from pincheck.sources.memory import MemoryTree
from pincheck.uses.definitions import definitions_below


def alone(workspace: Workspace, pin: Pin) -> Lineup:
    """A lineup of this one package, with no project. Raises if it cannot be read."""
    workspace.shelf.open(Revision(pin))
    return Lineup(workspace.shelf, Provider("", MemoryTree({}), {}, is_project=True), {pin.package: Revision(pin)})


def public_names(workspace: Workspace, pin: Pin) -> list[str]:
    return sorted(name for name in workspace.shelf.open(Revision(pin)).provider.roots if not name.startswith("_"))


def describe(
    root: Path, settings: Settings, access: Access, requirement: str, symbols: Sequence[str]
) -> dict[str, Definition]:
    """With no symbols, all public modules."""
    workspace = Workspace(root, settings, Options(access))
    pin = parse_requirement(requirement)
    session = alone(workspace, pin).session
    with room():
        return {
            name: definition
            for symbol in symbols or public_names(workspace, pin)
            for name, definition in definitions_below(session, symbol)
        }
