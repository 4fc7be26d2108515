"""What names stand for at the project's own pins."""

from pathlib import Path

from pincheck.engine.workers import room
from pincheck.engine.workspace import Workspace
from pincheck.flow import classes
from pincheck.flow.modules import Module
from pincheck.flow.objects import Function, Type, Unread, core
from pincheck.flow.values import External
from pincheck.model.definition import Definition
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options
from pincheck.python.nodes import FunctionDef
from pincheck.settings import load, locate
from pincheck.uses.definitions import definition_of, names_in, value_of


class PinnedApi:
    def __init__(self, path: Path) -> None:
        root = locate(path).root
        part = Workspace(root, load(root), Options()).parts[0]
        if part.project.problems:
            raise NoVerdictError(part.project.problems[0])
        self._lineup = part.lineup(part.pins)

    def definition(self, name: str) -> Definition | None:
        """None if the pinned revision lacks the name. Raises if that cannot be told."""
        top = name.partition(".")[0]
        if not self._lineup.owners(top):
            cause = next(iter(self._lineup.problems.values()), "`pincheck pins` lists the pins.")
            raise NoVerdictError(f"no pin that can be read provides {top}: {cause}")
        with room():
            if isinstance(value := value_of(self._lineup.session, name), Unread):
                raise NoVerdictError(f"{name} has no stand-in, because {value.reason}. Set one on the fake yourself.")
            return definition_of(self._lineup.session, name)

    def home(self, name: str) -> str:
        """The name under which a class or a module is defined."""
        with room():
            return getattr(value_of(self._lineup.session, name), "symbol", name)

    def is_async(self, name: str) -> bool:
        with room():
            value = core(value_of(self._lineup.session, name))
            return isinstance(value, Function) and isinstance(value.node, FunctionDef) and value.node.is_async

    def outside_bases(self, name: str) -> list[str]:
        """The dotted names of a class's bases that no pin provides."""
        with room():
            value = value_of(self._lineup.session, name)
            return (
                [b.symbol for b in classes.order(value) if isinstance(b, External)] if isinstance(value, Type) else []
            )

    def names(self, name: str) -> list[str]:
        with room():
            value = value_of(self._lineup.session, name)
            return names_in(value) if isinstance(value, Module | Type) else []
