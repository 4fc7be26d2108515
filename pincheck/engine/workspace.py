"""What every command starts from: the project's files, its pins and the sources that they stand for."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from pincheck.engine.build_pins import Choice, choose
from pincheck.engine.code import Code
from pincheck.engine.lineup import Lineup
from pincheck.engine.plan import Subject
from pincheck.engine.shelf import Revision, Shelf
from pincheck.git import Repository
from pincheck.history.timeline import Move, Timeline, counterpart, is_same
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options, Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.find import Project, find_builds, find_projects
from pincheck.rules.book import Rulebook, load_rules
from pincheck.settings.names import normalised, suggestion
from pincheck.sources.commit import CommitTree
from pincheck.sources.folder import FolderTree
from pincheck.sources.store import Store


class Workspace:
    def __init__(
        self, root: Path, settings: Settings, options: Options, tree: Tree | None = None, rules: Rulebook | None = None
    ) -> None:
        """`tree` stands in for the working files, to check changes before they are written."""
        self.root, self.settings, self.options = root, settings, options
        self.tree = tree or FolderTree(root, settings.exclude)
        self.store = Store(options.access, settings.python, root)
        rules = rules or load_rules(root, settings.rules)
        self.shelf = Shelf(self.store, self._tree_at, settings.python, rules, options.access.offline)

    def varied(self, options: Options, tree: Tree) -> "Workspace":
        """For another check, which shares the sources that are open."""
        other = Workspace(self.root, self.settings, options, tree, self.shelf.rules)
        other.store, other.shelf, other.repository = self.store, self.shelf, self.repository
        return other

    @cached_property
    def repository(self) -> Repository | None:
        return Repository.find(self.root, offline=self.options.access.offline)

    @cached_property
    def parts(self) -> list["Part"]:
        projects = find_projects(self.tree, self.settings)
        return [Part(self, project, Code(self.tree, project, projects, str(self.root))) for project in projects]

    @cached_property
    def builds(self) -> tuple[tuple[Pin, ...], tuple[str, ...]]:
        return find_builds(self.tree, self.settings)

    @cached_property
    def previews(self) -> list[Pin]:
        if not self.options.pins:
            return []
        from pincheck.pins.requirement import parse_requirement

        return [parse_requirement(pin) if isinstance(pin, str) else pin for pin in self.options.pins]

    def _tree_at(self, commit: str) -> Tree:
        repository = self.repository
        return CommitTree(repository.with_history(), commit, repository.prefix) if commit and repository else self.tree

    def is_chosen(self, pin: Pin) -> bool:
        only, extra = self.options.only, normalised(self.options.extra)
        return (not only or pin.package in map(normalised, only)) and (
            not extra or not pin.extras or extra in pin.extras
        )

    def pins_of(self, package: str) -> list[Pin]:
        """In every project, and if no manifest has one, in the build files."""
        name = normalised(package)
        written = [pin for part in self.parts for pin in part.project.pins]
        if not any(pin.package == name for pin in written):
            written += self.builds[0]
        if not (found := [pin for pin in written if pin.package == name]):
            raise NoVerdictError(f"there is no pin of {package}. {suggestion(name, [pin.package for pin in written])}")
        return found


class Part:
    """One project of the workspace."""

    def __init__(self, workspace: Workspace, project: Project, code: Code) -> None:
        self.workspace, self.project, self.code = workspace, project, code

    @cached_property
    def declared(self) -> list[Pin]:
        pins = [pin for pin in self.project.pins if self.workspace.is_chosen(pin) and not self._is_own(pin)]
        if self.workspace.options.ranges:
            pins += [pin for pin in self.project.declared if pin.kind == "range" and self.workspace.is_chosen(pin)]
        return pins

    def _is_own(self, pin: Pin) -> bool:
        """A path inside the tree is the project's own code, unless a submodule or `exclude` keeps it out."""
        folder = pin.url.strip("/").removeprefix("./")
        inside = "" if folder in ("", ".") else f"{folder}/"
        return pin.kind == "path" and any(path.startswith(inside) for path in self.code.provider.python_paths)

    @cached_property
    def choice(self) -> Choice:
        workspace = self.workspace
        known = {pin.package for pin in self.project.pins}
        if not (self.code.imported or self.code.foreign) or (
            workspace.options.only and known.issuperset(map(normalised, workspace.options.only))
        ):
            return Choice()
        pins, passed_over = workspace.builds
        candidates = [pin for pin in pins if pin.package not in known and workspace.is_chosen(pin)]
        if not (candidates or passed_over):
            return Choice()
        lineup = self.lineup(self.declared)
        lineup.prepare()
        # A manifest's pin that is unread or not chosen still speaks for the import of its own name.
        unopened = {name for name in known if name not in lineup.revisions or not lineup.opened(name)}
        unowned = [name for name in self.code.imported if not lineup.owners(name) and normalised(name) not in unopened]
        return choose(workspace.shelf, self.code, candidates, unowned, () if workspace.options.only else passed_over)

    @property
    def built(self) -> list[Pin]:
        """The pins in build files that provide an import that no manifest does."""
        return self.choice.pins

    @property
    def notes(self) -> list[str]:
        return [*self.project.notes, *self.choice.notes]

    @property
    def problems(self) -> list[str]:
        return [*self.project.problems, *self.choice.problems]

    @property
    def pins(self) -> list[Pin]:
        return self.declared + self.built

    def lineup(self, pins: Sequence[Pin]) -> Lineup:
        revisions = {pin.package: Revision(pin) for pin in reversed(pins)}
        return Lineup(self.workspace.shelf, self.code.provider, revisions, self.code.imported)

    @cached_property
    def timeline(self) -> Timeline | None:
        workspace = self.workspace
        repository = workspace.repository
        if repository is None and workspace.options.base:
            raise NoVerdictError("--base needs a git repository. Run pincheck in one, or go without it.")
        if repository is None:
            return None
        return Timeline(
            repository, workspace.tree, self.project, workspace.settings, workspace.options.base, self.built
        )

    def subjects(self, *, with_history: bool = True) -> list[Subject]:
        """Today's pins with their moves, and each `--pin` as one more move."""
        pins, timeline = self.pins, self.timeline if with_history else None
        moves = timeline.moves(pins) if timeline else [[] for _ in pins]
        subjects = [Subject(pin, tuple(each)) for pin, each in zip(pins, moves, strict=True)]
        for preview in self.workspace.previews:
            pin = counterpart(preview, pins)
            if pin is None:
                subjects += [Subject(preview)] * self.workspace.is_chosen(preview)
                continue
            earlier = [replace(move, is_recent=False) for move in moves[pins.index(pin)]]
            moved = replace(
                preview,
                package=pin.package,
                extras=pin.extras,
                index=pin.index,
                extra_indexes=pin.extra_indexes,
                find_links=pin.find_links,
            )
            step = [] if is_same(pin, moved) else [Move(pin, moved, True)]
            subjects = [s for s in subjects if s.pin.package != pin.package] + [Subject(moved, (*step, *earlier))]
        return subjects
