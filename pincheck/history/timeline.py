"""The pins that were in force at earlier commits, and the moves that are near enough to count."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.git import Repository
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.find import Project, find_build_pins, find_projects
from pincheck.settings.names import normalised
from pincheck.sources.commit import CommitTree

MOST_MOVES = 20
"""Of a commit pin."""
_LONGEST_ABSENCE = 20
"""A pin that was absent through this many changes of the manifests is new, and has no past before them."""


class Move(Struct, frozen=True, array_like=True):
    before: Pin
    after: Pin
    is_recent: bool
    """Whether no tag holds it yet, or with no tag, whether it is the pin's latest."""
    parent: str = ""
    """The commit that had the earlier pin. Empty for the working files."""


def counterpart(pin: Pin, pins: Sequence[Pin]) -> Pin | None:
    """The pin that plays the same part among other pins, such as those of an earlier commit."""
    same = [other for other in pins if other.package == pin.package]
    same = same or [
        other for other in pins if pin.url and (other.url, other.subdirectory) == (pin.url, pin.subdirectory)
    ]
    return min(
        same, key=lambda o: (o.identity != pin.identity, o.extras != pin.extras, o.marker != pin.marker), default=None
    )


def is_same(one: Pin, other: Pin) -> bool:
    """A hash may be written in full or in short."""
    if one.kind == other.kind == "git" and min(len(one.revision), len(other.revision)) >= 7:
        short, full = sorted((one.revision.lower(), other.revision.lower()), key=len)
        if not (short + full).strip("0123456789abcdef"):
            return full.startswith(short)
    return one.identity[1:] == other.identity[1:]


class Timeline:
    def __init__(
        self,
        repository: Repository,
        working: Tree,
        project: Project,
        settings: Settings,
        base: str,
        built: Sequence[Pin],
    ) -> None:
        self._repository, self._project, self._settings = repository, project, settings
        self._working = working
        self._built = tuple(dict.fromkeys(path for pin in built for path in pin.files))
        self._pins: dict[str, tuple[Pin, ...]] = {}
        self._base_name = base
        self.head = repository.head()

    @cached_property
    def base(self) -> str:
        return self.repository.resolve(self._base_name) if self._base_name else ""

    @cached_property
    def repository(self) -> Repository:
        """With as much history as is needed."""
        own = self._repository
        base = own.lookup(self._base_name) if self._base_name and own.is_shallow() else None
        return own if base and base == self.head else own.with_history()

    @cached_property
    def heads(self) -> tuple[str, ...]:
        """What the working files come from. In the middle of a merge, that is two commits."""
        return tuple(filter(None, (self.head, self.repository.lookup("MERGE_HEAD"))))

    @cached_property
    def key(self) -> str:
        """Equal only where the past is the same."""
        return ascii((self.heads, self.base, self.repository.prefix, self._project.root, self._built, self._settings))

    def tree(self, commit: str) -> CommitTree:
        return CommitTree(self.repository, commit, self.repository.prefix)

    def rooted(self, path: str) -> str:
        return f"{self.repository.prefix}/{path}".lstrip("/")

    def is_past_base(self, commit: str) -> bool:
        return bool(self.base) and (commit == self.base or commit not in self._since_base)

    @cached_property
    def _since_base(self) -> frozenset[str]:
        return self._since(self.base)

    def _since(self, commit: str, paths: Sequence[str] = ()) -> frozenset[str]:
        is_empty = commit == self.head
        return frozenset(
            () if is_empty else (each.sha for each in self.repository.log([f"{commit}..{self.head}"], paths))
        )

    def pins_at(self, commit: str) -> tuple[Pin, ...]:
        if commit not in self._pins:
            tree = self.tree(commit)
            built = find_build_pins(tree, self._settings, self._built) if self._built else ()
            self._pins[commit] = self._declared(tree) + built
        return self._pins[commit]

    def _declared(self, tree: Tree) -> tuple[Pin, ...]:
        """Finding the manifests takes a listing of the whole commit, so that is done only where today's differ."""
        digests = self._digests(tree)
        has_same_files = [*map(bool, digests)] == [*map(bool, self._todays_digests)]
        if has_same_files and any(digests) and digests in self._by_digests:
            return self._by_digests[digests]
        try:
            projects = find_projects(tree, self._settings)
            pins = next((each for each in projects if each.root == self._project.root), projects[0]).pins
        except NoVerdictError:
            if not tree.paths():
                raise
            pins = ()  # A manifest that was broken then says nothing of today's calls.
        self._by_digests[digests] = pins
        return pins

    @cached_property
    def _by_digests(self) -> dict[tuple[str, ...], tuple[Pin, ...]]:
        return {self._todays_digests: self._project.pins}

    @cached_property
    def _todays_digests(self) -> tuple[str, ...]:
        return self._digests(self._working)

    def _digests(self, tree: Tree) -> tuple[str, ...]:
        return tuple(tree.digest(path) if path in tree.paths() else "" for path in self._project.files)

    def moves(self, pins: Sequence[Pin]) -> list[list[Move]]:
        """For each of today's pins, newest first."""
        if self.head is None or all(self._is_accepted(pin) or pin.kind == "path" for pin in pins):
            return [[] for _ in pins]
        tag = self.repository.last_tag_before_head()
        trunk = None if self.base else self.repository.default_branch()
        trunk = trunk and self.repository.lookup(trunk)
        key = ascii((self.head, self.base, tag, trunk, pins, self._project.files, self._built, self._settings))
        if (stored := cache.load("moves", key)) is not None:
            return msgspec.msgpack.decode(stored, type=list[list[Move]])
        found = self._moves(pins, tag, trunk)
        if all(redact(text) == text for text in map(ascii, found)):
            cache.store("moves", key, msgspec.msgpack.encode(found))
        return found

    def _moves(self, pins: Sequence[Pin], tag: str | None, trunk: str | None) -> list[list[Move]]:
        paths = [self.rooted(path) for path in (*self._project.files, *self._built)]
        untagged = self._since(tag, paths) if tag else frozenset()
        on_branch = self._since(trunk, paths) if trunk else frozenset()
        found: list[list[Move]] = [[] for _ in pins]
        absences = [0] * len(pins)
        open_pins = {index: pin for index, pin in enumerate(pins) if not self._is_accepted(pin) and pin.kind != "path"}
        for commit, parents in self._changes(paths):
            is_near = not commit or bool(self.base) or commit in on_branch
            open_pins = {
                i: pin
                for i, pin in open_pins.items()
                if _wants_more(pin, found[i], is_near or bool(on_branch and commit in untagged))
            }
            if not open_pins:
                break
            now, earlier = (
                _by_package(self.pins_at(commit) if commit else pins),
                [_by_package(self.pins_at(p)) for p in parents],
            )
            for index, pin in list(open_pins.items()):
                after = counterpart(pin, now.get(pin.package) or now.get(pin.url, ())) if commit else pin
                before = [counterpart(pin, each.get(pin.package) or each.get(pin.url, ())) for each in earlier]
                absences[index] = 0 if after else absences[index] + 1
                if absences[index] == _LONGEST_ABSENCE:
                    del open_pins[index]
                if after is None or not before or before[0] is None or any(b and is_same(b, after) for b in before):
                    continue
                is_recent = not commit or commit in untagged if tag else not found[index] or bool(self.base)
                found[index].append(Move(before[0], after, is_recent, parents[0]))
                if self._is_accepted(before[0], pin.package):
                    del open_pins[index]
        return found

    def _changes(self, paths: Sequence[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The working tree, then each commit that changed a pin's file, with its parents."""
        assert self.head is not None
        yield "", (self.head,)
        if self.base != self.head:
            for commit in self.repository.log([f"{self.base}..{self.head}" if self.base else self.head], paths):
                if commit.parents:
                    yield commit.sha, commit.parents

    def _is_accepted(self, pin: Pin, package: str = "") -> bool:
        accepted = self._settings.accepted.items()
        revisions = (r for name, text in accepted if normalised(name) == (package or pin.package) for r in text.split())
        return any(
            is_same(pin, msgspec.structs.replace(pin, revision=revision)) or revision == redact(pin.url)
            for revision in revisions
        )


def _wants_more(pin: Pin, moves: list[Move], is_near: bool) -> bool:
    return len(moves) < MOST_MOVES if pin.kind in ("git", "archive") else is_near or not moves


def _by_package(pins: Sequence[Pin]) -> dict[str, list[Pin]]:
    found: dict[str, list[Pin]] = {}
    for pin in pins:
        for key in filter(None, (pin.package, pin.url)):
            found.setdefault(key, []).append(pin)
    return found
