"""Opens the pins that a project imports. One process downloads while another parses the project."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module

from pincheck import cache
from pincheck.api import stdlib
from pincheck.api.provider import Provider
from pincheck.engine.lineup import Lineup
from pincheck.engine.shelf import Revision
from pincheck.engine.workers import aside, workers_for
from pincheck.model.errors import NoVerdictError
from pincheck.python.file import MOST_WITH_SYNTAX
from pincheck.sources.archive import ArchiveTree


def open_pins(lineups: Sequence[Lineup], sizes: Mapping[str, int]) -> None:
    """`sizes` are those of the files that will be checked."""
    shelf = lineups[0].shelf
    if workers_for(sizes) > 1 and not shelf.offline and cache.is_writable():
        # The downloads come back through the cache. So that a dead host is waited for once, the failures come too.
        shelf.asked |= aside(lambda: _download(lineups), _chores(lineups[0].project, sizes))
    for lineup in lineups:
        lineup.prepare()


def _download(lineups: Sequence[Lineup]) -> dict[Revision, NoVerdictError]:
    from concurrent.futures import ThreadPoolExecutor

    shelf = lineups[0].shelf
    likely = [revision for lineup in lineups for revision in lineup.likely()]

    def read_ahead(revision: Revision) -> None:
        with suppress(NoVerdictError):  # It is an error only when a file is asked for.
            if isinstance(tree := shelf.open(revision).provider.tree, ArchiveTree):
                tree.read_ahead()

    with ThreadPoolExecutor(8) as pool:
        reading = pool.map(read_ahead, dict.fromkeys(likely))
        for lineup in lineups:
            lineup.prepare()
        list(reading)
    return {revision: found for revision, found in shelf.asked.items() if isinstance(found, NoVerdictError)}


def _chores(project: Provider, sizes: Mapping[str, int]) -> Iterator[None]:
    """What needs no pin. First comes what each worker would otherwise do again."""
    import_module("pincheck.engine.judge")
    with suppress(NoVerdictError, RecursionError):  # Checking the file reports it.
        for stub in ("builtins.pyi", "typing.pyi"):
            yield
            stdlib.provider().file(stub).outline  # noqa: B018 - asking for it parses the file
        parsed, room = [], MOST_WITH_SYNTAX
        for path, size in sizes.items():
            if (room := room - size) >= 0:
                yield
                parsed.append((file := project.file(path), file.outline))
        for file, _ in parsed:
            yield
            file.lower_all()
