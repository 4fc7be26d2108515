"""The nearest releases at which two packages work together again."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace
from packaging.version import Version

from pincheck.engine.between.breaks import Break
from pincheck.engine.between.paths import reach
from pincheck.engine.between.requirements import allows
from pincheck.engine.between.scan import scan
from pincheck.engine.between.stage import Pair, Stage
from pincheck.engine.code import Code
from pincheck.engine.search import turn
from pincheck.engine.shelf import Revision
from pincheck.model.errors import NoVerdictError
from pincheck.pins.ranges import fitting

_FARTHEST_BACK = 64


def ways_out(stage: Stage, code: Code, pair: Pair, moved: str, known: Mapping[Break, bool]) -> tuple[list[str], bool]:
    """One sentence for each of the two packages, and whether the search ran to its end.

    `known` tells of each of today's breaks whether the project reaches it.
    """
    (other,) = set(pair) - {moved}
    ways, is_complete = [], True
    for package, search in ((moved, _Releases.newest), (other, _Releases.oldest)):
        if stage.revisions[package].pin.kind not in ("version", "range"):
            is_git = stage.revisions[package].pin.kind == "git"
            ways += [f"`pincheck bisect {package}` finds the last commit that fits"] * (is_git and package == moved)
            continue
        try:
            ways.append(search(_Releases(stage, code, pair, package, known)))
        except NoVerdictError:
            ways.append(f"move {package}: its other releases could not be searched")
            is_complete = False
    return ways, is_complete


class _Releases:
    def __init__(self, stage: Stage, code: Code, pair: Pair, package: str, known: Mapping[Break, bool]) -> None:
        self._causes = {each.cause for each in known}
        self._reached = {each.cause for each, is_reached in known.items() if is_reached and each.callee == pair[1]}
        self._stage, self._code, self._pair, self._package = stage, code, pair, package
        self._pin = pin = stage.shelf.exact(stage.revisions[package])
        listed = stage.shelf.store.releases(pin.package, pin.index, pin.extra_indexes, pin.find_links)
        self._older, self._newer = (
            _final(fitting(f"{side}{pin.revision}", listed, stage.shelf.python)) for side in "<>"
        )
        self._verdicts = {pin.revision: False}

    def newest(self) -> str:
        found = self._newer[-1] if self._newer and self._fits(self._newer[-1]) else self._last_before()
        if not found:
            return f"no other release of {self._package} was found to fit"
        return f"pin {self._package}=={found}, its newest release that fits"

    def oldest(self) -> str:
        found = _nearest([self._pin.revision, *self._newer], len(self._newer), self._fits)
        if not found:
            return f"no later release of {self._package} was found to fit"
        return f"pin {self._package}=={found}, its oldest later release that fits"

    def _last_before(self) -> str:
        versions = [self._pin.revision, *reversed(self._older)]
        before = self._stage.earlier.get(self._package)
        if before and before.pin.revision in versions and self._fits(before.pin.revision):
            return _nearest(versions, versions.index(before.pin.revision), self._fits)
        return _nearest(versions, min(len(self._older), _FARTHEST_BACK), self._fits)

    def _fits(self, version: str) -> bool:
        if version not in self._verdicts:
            revision = Revision(replace(self._pin, revision=version, hashes=()))
            self._stage.shelf.open(revision)
            self._verdicts[version] = self._work_together(self._stage.varied(self._package, revision))
        return self._verdicts[version]

    def _work_together(self, stage: Stage) -> bool:
        """The files with today's breaks are read first, and paths are searched only to breaks that are new."""
        pairs = [self._pair, self._pair[::-1]]
        if not all(allows(stage, *pair) for pair in pairs):
            return False
        breaks: list[Break] = []
        for paths in (sorted({path for path, *_ in self._reached}), []):
            breaks = stage.kept("breaks", ascii((pairs, paths)), list[Break], partial(scan, stage, pairs, paths))
            if any(each.cause in self._reached for each in breaks):
                return False
        return not reach(stage, self._code, [each for each in breaks if each.cause not in self._causes])


def _final(versions: Sequence[str]) -> list[str]:
    """A pin on a pre-release makes the comparison let others through."""
    return [version for version in versions if not Version(version).is_prerelease]


def _nearest(versions: Sequence[str], last: int, fits: Callable[[str], bool]) -> str:
    """One that fits, next to one that does not. The first does not, and the steps from it double."""
    low, step = 0, 1
    while low < last:
        high = min(low + step, last)
        if fits(versions[high]):
            return versions[turn(low, high, (), lambda place: fits(versions[place]))]
        low, step = high, step * 2
    return ""
