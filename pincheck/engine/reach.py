"""What a project uses of one package, at one revision."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct, msgpack

from pincheck import cache
from pincheck.checks._evidence import packages_of
from pincheck.engine.lineup import Lineup
from pincheck.engine.workers import in_parallel
from pincheck.engine.workspace import Part, Workspace
from pincheck.flow.classes import Class
from pincheck.flow.modules import Module
from pincheck.flow.objects import Function, core
from pincheck.flow.values import force
from pincheck.model.binding import Shape
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.model.span import Span
from pincheck.uses.survey import survey
from pincheck.uses.use import Invocation, Reference, Use


class Contact(Struct, frozen=True, array_like=True):
    """One use, as plain data."""

    span: Span
    names: set[str]
    """As the caller knows it, and as it is defined."""
    shape: Shape | None
    """What it passes, if it is a call."""
    files: set[str]
    """The package's files that define it."""


def contacts(workspace: Workspace, pin: Pin) -> list[Contact]:
    """A file that cannot be read is left to the gate, which reports it."""
    return [contact for part in workspace.parts for contact in _of_part(part, pin)]


def files_in_use(workspace: Workspace, pin: Pin) -> set[str]:
    return {path for contact in contacts(workspace, pin) for path in contact.files if path}


def _of_part(part: Part, pin: Pin) -> list[Contact]:
    code, lineup = part.code, part.lineup([pin, *part.declared])
    lineup.prepare()
    held = [lineup.shelf.held(each) if lineup.opened(name) else each for name, each in lineup.revisions.items()]
    key = ascii((pin.package, held, lineup.shelf.python, lineup.shelf.rules.key, code.paths, code.digests, code.stubs))
    if (stored := cache.load("contacts", key)) is not None:
        return msgpack.decode(stored, type=list[Contact])
    sizes = {path: len(code.tree.read(path)) for path in code.digests if code.may_use_pins(path)}
    batches = in_parallel(lambda paths: _in_files(lineup, pin.package, paths), sizes)
    found = [contact for each, _ in batches for contact in each]
    if all(is_whole for _, is_whole in batches) and not lineup.problems:
        cache.store("contacts", key, msgpack.encode(found))
    return found


def _in_files(lineup: Lineup, package: str, paths: Sequence[str]) -> tuple[list[Contact], bool]:
    """With whether every file could be read."""
    session, found, read = lineup.session, list[Contact](), 0
    for path in paths:
        with suppress(NoVerdictError, RecursionError):
            scope = session.module(session.world.of_file(path)).source
            assert scope is not None
            uses = (use for statement in scope.block for use in survey(scope, statement).values())
            found += [_contact(use) for use in uses if package in packages_of(use)]
            read += 1
    return found, read == len(paths)


def _contact(use: Use) -> Contact:
    call = use if isinstance(use, Invocation) else None
    symbols = use.symbol, call.target.callee.symbol if call and call.target else ""
    names = {each.removesuffix(".__init__").removesuffix(".__new__") for each in symbols if each}
    return Contact(use.span, names, call.arguments.shape if call else None, set(_files(use)))


def _files(use: Use) -> Iterator[str]:
    if isinstance(use, Invocation):
        yield from (span.path for place in use.trace.reached if (span := place.visible.span))
    elif isinstance(use, Reference):
        for value in (use.member.owner, core(force(use.member.value))):
            if isinstance(value, Module):
                yield value.location.source or value.location.stub
            elif isinstance(value, Function | Class):
                yield value.file.path
