"""Follows a call back through the commits that changed its file."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from pincheck.git.repository import Commit
from pincheck.history.calls import Written, aliases, calls_named
from pincheck.history.matching import Pairs, pair, sources
from pincheck.history.timeline import Timeline
from pincheck.model.errors import NoVerdictError
from pincheck.model.tree import Tree
from pincheck.python.file import PythonFile
from pincheck.sources.kinds import CHECKED

WORKING_TREE = ""
Names = frozenset[str]
_LONGEST_STRIDE = 128
_STRIDE_AHEAD = 16


class Lineage:
    def __init__(self, timeline: Timeline, working: Tree) -> None:
        self._timeline = timeline
        self._trees: dict[str, Tree] = {WORKING_TREE: working}
        self._calls: dict[tuple[str, str, Names], list[Written]] = {}
        self._aliases: dict[str, list[tuple[str, str]]] = {}
        self._pairs: dict[tuple[str | Names, ...], Pairs] = {}
        self._changes: dict[tuple[str, str], tuple[str, tuple[str, ...]]] = {}
        self._changed: dict[tuple[str, str], list[str]] = {}
        self._strides: dict[str, int] = {}
        self._reader = ThreadPoolExecutor(1)
        self._ahead: dict[tuple[str, str], Future[list[Commit]]] = {}
        """In a long history, git reads the next changes while these are compared."""
        self._heads = timeline.heads

    def is_unchanged_since_base(self, path: str) -> bool:
        head = self._heads[0]
        return self._timeline.is_past_base(head) and self._digest(head, path) == self._digest(WORKING_TREE, path)

    def versions(self, path: str, name: str, start: int, end: int) -> Iterator[tuple[str, Written]]:
        """Each form that the call has had, newest first, with the commit that gave its file that form."""
        if path not in self._aliases:
            self._aliases[path] = aliases(PythonFile(path, self._trees[WORKING_TREE].read(path)))
        names = frozenset({name, *(original for alias, original in self._aliases[path] if alias == name)})
        call = next((c for c in self._named(WORKING_TREE, path, names) if (c.start, c.end) == (start, end)), None)
        commit = WORKING_TREE
        while call is not None:
            commit, parents = self._last_change(commit, call.path)
            yield commit, call
            earlier = [(parent, old) for parent in parents if (old := self._before(parent, commit, call, names))]
            while not earlier and parents and self._is_broken(parents[0], call.path):
                parents = self._last_change(parents[0], call.path)[1]
                earlier = [(parent, old) for parent in parents if (old := self._before(parent, commit, call, names))]
            if not earlier:
                return
            new = call
            commit, call = max(earlier, key=lambda found: sum(a == b for a, b in sources(found[1], new).items()))

    def _is_broken(self, commit: str, path: str) -> bool:
        """A call that a syntax error hid for a while is still the same call."""
        try:
            is_there = bool(self._digest(commit, path))
            return is_there and PythonFile(path, self._tree(commit).read(path)).outline.error is not None
        except NoVerdictError:
            return True

    def _last_change(self, commit: str, path: str) -> tuple[str, tuple[str, ...]]:
        """At a merge, git follows the parent that has the same file."""
        if commit == WORKING_TREE:
            same = next((head for head in self._heads if self._digest(head, path) == self._digest(commit, path)), None)
            return self._last_change(same, path) if same else (commit, self._heads)
        timeline = self._timeline
        if timeline.is_past_base(commit):
            return commit, ()
        if (commit, path) not in self._changes:
            self._read_changes(commit, path)
        if timeline.is_past_base(self._changes[commit, path][0]):
            return timeline.repository.merge_base(commit, timeline.base) or timeline.base, ()
        return self._changes[commit, path]

    def _read_changes(self, commit: str, path: str) -> None:
        """Ever more at a time. Up to a merge that changed the file, each is the last change before the one above."""
        limit, used = _stride_after(self._strides.get(path, 0)), 0
        self._changes[commit, path] = commit, ()
        ahead = self._ahead.pop((commit, path), None)
        for change in ahead.result() if ahead else self._log(commit, path, limit):
            self._changes[commit, path] = change.sha, change.parents
            used += 1
            if len(change.parents) != 1:
                break
            commit = change.parents[0]
        self._strides[path] = used
        if used >= _STRIDE_AHEAD and (commit, path) not in self._changes:
            self._ahead[commit, path] = self._reader.submit(self._log, commit, path, _stride_after(used))

    def _log(self, commit: str, path: str, limit: int) -> list[Commit]:
        return self._timeline.repository.log([commit], [self._timeline.rooted(path)], limit=limit)

    def _before(self, parent: str, commit: str, call: Written, names: Names) -> Written | None:
        own = self._in_file(parent, commit, call.path, names)
        if call in own:
            return own[call]
        if (parent, commit, names) not in self._pairs:
            gone: list[Written] = []
            come: list[Written] = []
            for path in self._changed_paths(parent, commit):
                pairs = self._in_file(parent, commit, path, names)
                kept = set(pairs.values())
                gone += [old for old in self._named(parent, path, names) if old not in kept]
                come += [new for new in self._named(commit, path, names) if new not in pairs]
            self._pairs[parent, commit, names] = pair(gone, come)
        return self._pairs[parent, commit, names].get(call)

    def _in_file(self, parent: str, commit: str, path: str, names: Names) -> Pairs:
        key = parent, commit, path, names
        if key not in self._pairs:
            self._pairs[key] = pair(self._named(parent, path, names), self._named(commit, path, names))
        return self._pairs[key]

    def _changed_paths(self, parent: str, commit: str) -> list[str]:
        if (parent, commit) not in self._changed:
            paths = sorted({*self._tree(parent).paths(), *self._tree(commit).paths()})
            differ = (p for p in paths if p.endswith(CHECKED) and self._digest(parent, p) != self._digest(commit, p))
            self._changed[parent, commit] = list(differ)
        return self._changed[parent, commit]

    def _named(self, commit: str, path: str, names: Names) -> list[Written]:
        commit, _ = self._changes.get((commit, path), (commit, ()))  # It has the same file, and is read anyway.
        key = path, self._digest(commit, path), names
        if key not in self._calls:
            data = self._tree(commit).read(path) if key[1] else b""
            try:
                self._calls[key] = calls_named(PythonFile(path, data), names) if data else []
            except NoVerdictError:  # It was no valid file then, so it held no call.
                self._calls[key] = []
        return self._calls[key]

    def _digest(self, commit: str, path: str) -> str:
        tree = self._tree(commit)
        return tree.digest(path) if path in tree.paths() else ""

    def _tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = self._timeline.tree(commit)
        return self._trees[commit]


def _stride_after(used: int) -> int:
    return min(4 * used, _LONGEST_STRIDE) or 1
