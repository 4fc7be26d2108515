"""Checks every file of a project, and again only the statements that a change can have reached."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.api import stdlib
from pincheck.engine.code import Code
from pincheck.engine.outcome import Checked, Outcome, total
from pincheck.engine.plan import Trial, lineups_of
from pincheck.engine.shelf import Revision, Shelf

if TYPE_CHECKING:
    from pincheck.engine.units import Checker


class _Memory(Struct, array_like=True):
    held: dict[int, str] = {}
    """What each revision that was opened held, by its place in the plan. A pin itself may hold a secret."""
    files: dict[str, Checked] = {}
    counts: dict[str, dict[bytes, int]] = {}
    imported: frozenset[str] = frozenset()


def sweep(code: Code, trials: Sequence[Trial], context: object, progress: Callable[[str], None]) -> Outcome:
    """`context` holds all that decides an outcome, besides the files and the sources of the revisions."""
    lineups = lineups_of(trials)
    shelf = lineups[0].shelf
    revisions = list(dict.fromkeys(revision for lineup in lineups for revision in lineup.revisions.values()))
    shadowing = sorted((name, places) for name, places in code.provider.roots.items() if name in stdlib.NAMES)
    key = ascii((code.place, context, code.homes, shadowing, code.stubs))
    stored = cache.load("outcomes", key)
    memory = msgspec.msgpack.decode(stored, type=_Memory) if stored else _Memory()
    if any(shelf.held(revisions[index]) != held for index, held in memory.held.items()):
        memory = _Memory()
    digests = code.digests
    edited = [path for path in digests if path not in memory.files or memory.files[path].digest != digests[path]]
    removed = memory.files.keys() - digests.keys()
    imports = memory.imported ^ code.imported
    is_changed = bool(edited or removed or imports)
    problems = [sketch.problem for sketch in code.sketches.values() if sketch.problem]
    if is_changed:
        from pincheck.engine.units import Checker

        checker = Checker(code, trials, memory.files, [*edited, *removed], imports, memory.counts)
        stale = checker.stale()
        if imports:
            from pincheck.engine.opening import open_pins

            open_pins(lineups, stale)
        progress(f"checking {len(stale):,} files")
        memory.imported, memory.files = code.imported, {p: f for p, f in memory.files.items() if p not in removed}
        memory.counts = {p: counts for p, counts in memory.counts.items() if p not in removed}
        problems += _update(memory, checker, stale, shelf, revisions)
    outcome = total(memory.files[path].outcome for path in digests)
    outcome.problems += [*problems, *(problem for lineup in lineups for problem in lineup.problems.values())]
    if is_changed and not outcome.problems:
        cache.store("outcomes", key, msgspec.msgpack.encode(memory))
    return outcome


def _update(
    memory: _Memory, checker: "Checker", stale: dict[str, int], shelf: Shelf, revisions: list[Revision]
) -> list[str]:
    from pincheck.engine.workers import in_parallel

    def check(paths: Sequence[str]) -> tuple[_Memory, list[str]]:
        files = {path: checker.check(path) for path in paths}
        held = {index: shelf.held(revision) for index, revision in enumerate(revisions) if revision in shelf.asked}
        problems = [p for lineup in lineups_of(checker.trials) for p in lineup.problems.values()]
        return _Memory(held, files, checker.code.provider.counts()), problems

    problems: list[str] = []
    for part, more in in_parallel(check, stale):
        memory.held |= part.held
        memory.files |= part.files
        for path, counts in part.counts.items():
            memory.counts.setdefault(path, {}).update(counts)
        problems += more
    return problems
