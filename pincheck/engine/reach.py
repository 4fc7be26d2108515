"""What a project uses of one package, at one revision."""

from collections.abc import Iterator
from contextlib import suppress

from pincheck.checks._evidence import packages_of
from pincheck.engine.workers import room
from pincheck.engine.workspace import Workspace
from pincheck.flow.classes import Class
from pincheck.flow.modules import Module
from pincheck.flow.objects import Function, core
from pincheck.flow.values import force
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.uses.survey import survey
from pincheck.uses.use import Invocation, Reference, Use


def uses_of(workspace: Workspace, pin: Pin) -> list[Use]:
    """A file that cannot be read is left to the gate, which reports it."""
    found: list[Use] = []
    with room():
        for part in workspace.parts:
            session = part.lineup([pin, *part.declared]).session
            for path in filter(part.code.may_use_pins, part.code.paths):
                with suppress(NoVerdictError, RecursionError):
                    scope = session.module(session.world.of_file(path)).source
                    for statement in scope.block if scope else ():
                        uses = survey(scope, statement).values() if scope else ()
                        found += [use for use in uses if pin.package in packages_of(use)]
    return found


def files_in_use(workspace: Workspace, pin: Pin) -> set[str]:
    """The package's files that define what the project uses."""
    uses = uses_of(workspace, pin)
    with room():
        return {path for use in uses for path in _files(use) if path}


def _files(use: Use) -> Iterator[str]:
    if isinstance(use, Invocation):
        yield from (span.path for place in use.trace.reached if (span := place.visible.span))
    elif isinstance(use, Reference):
        for value in (use.member.owner, core(force(use.member.value))):
            if isinstance(value, Module):
                yield value.location.source or value.location.stub
            elif isinstance(value, Function | Class):
                yield value.file.path
