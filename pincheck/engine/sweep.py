"""Checks every file of a project, and again only the statements that a change can have reached."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.api import stdlib
from pincheck.engine.basis import Assumed, Basis
from pincheck.engine.code import Code
from pincheck.engine.outcome import Checked, Outcome, total
from pincheck.engine.plan import Subject, Trial, lineups_of
from pincheck.flow.bits import ANY_PIN

if TYPE_CHECKING:
    from pincheck.engine.units import Checker


class _Memory(Struct, array_like=True):
    packages: dict[str, Assumed] = {}
    files: dict[str, Checked] = {}
    counts: dict[str, dict[bytes, int]] = {}
    imported: frozenset[str] = frozenset()


def sweep(
    code: Code, subjects: Sequence[Subject], trials: Sequence[Trial], context: object, progress: Callable[[str], None]
) -> Outcome:
    """`context` holds all that decides an outcome, besides the files, the pins and their sources."""
    lineups, basis, digests = lineups_of(trials), Basis(subjects, trials), code.digests
    shadowing = sorted((name, places) for name, places in code.provider.roots.items() if name in stdlib.NAMES)
    family = ascii((code.place, context, code.homes, shadowing, code.stubs, basis.outline))
    key = cache.digest(ascii((family, subjects)).encode())
    memory, is_own = _recall(key, family)
    moved = [memory.packages.pop(package).names | basis.names(package) for package in basis.changed(memory.packages)]
    edited = [path for path in digests if path not in memory.files or memory.files[path].digest != digests[path]]
    removed = memory.files.keys() - digests.keys()
    imports = (memory.imported ^ code.imported).union(*moved, [ANY_PIN] if moved or not is_own else [])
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
        problems += _update(memory, checker, stale, basis)
    outcome = total(memory.files[path].outcome for path in digests)
    outcome.problems += [*problems, *(problem for lineup in lineups for problem in lineup.problems.values())]
    if is_changed and not outcome.problems:
        cache.store("outcomes", key, msgspec.msgpack.encode(memory))
        cache.store("latest", family, key.encode())
    return outcome


def _recall(key: str, family: str) -> tuple[_Memory, bool]:
    """The outcomes for these very pins, or else for the last ones of the same packages. With which it is."""
    stored = own = cache.load("outcomes", key)
    if own is None and (latest := cache.load("latest", family)):
        stored = cache.load("outcomes", latest.decode())
    return msgspec.msgpack.decode(stored, type=_Memory) if stored else _Memory(), own is not None


def _update(memory: _Memory, checker: "Checker", stale: dict[str, int], basis: Basis) -> list[str]:
    from pincheck.engine.workers import in_parallel

    def check(paths: Sequence[str]) -> tuple[_Memory, list[str]]:
        files = {path: checker.check(path) for path in paths}
        problems = [p for lineup in lineups_of(checker.trials) for p in lineup.problems.values()]
        return _Memory(basis.assumed(), files, checker.code.provider.counts()), problems

    problems: list[str] = []
    for part, more in in_parallel(check, stale):
        for package, assumed in part.packages.items():
            known = memory.packages.setdefault(package, assumed)
            known.held |= assumed.held
            known.names |= assumed.names
        memory.files |= part.files
        for path, counts in part.counts.items():
            memory.counts.setdefault(path, {}).update(counts)
        problems += more
    return problems
