"""Writes what the project's check asks of each revision to a rule file, so that the gate needs no source."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pincheck.engine.known import declared_provider, spelling
from pincheck.engine.lineup import Lineup
from pincheck.engine.plan import lineups_of, plan
from pincheck.engine.recording import Recorder
from pincheck.engine.ruling import applies_at
from pincheck.engine.run import Progress, check
from pincheck.engine.shelf import Opened, Revision, Shelf
from pincheck.engine.units import Checker
from pincheck.engine.verdicts import differences
from pincheck.engine.workers import in_parallel
from pincheck.engine.workspace import Workspace
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.options import Access, Options, Settings
from pincheck.model.report import Report
from pincheck.rules.applicability import label
from pincheck.rules.book import SNAPSHOT, Rulebook, load_rules
from pincheck.rules.schema import FORMAT, Known, Names, RuleFile, Verdict
from pincheck.rules.symbols import is_keyword
from pincheck.rules.writing import write_rules
from pincheck.settings.saving import save

_News = dict[Revision, dict[str, Names | None]]


class _Recording(Shelf):
    """Puts a recorder in place of each source."""

    def __init__(self, workspace: Workspace) -> None:
        source = workspace.shelf
        super().__init__(source.store, source.tree_at, source.python, source.rules, source.offline)
        self.source, self._workspace = source, workspace
        self.recorders: dict[Opened, Recorder] = {}
        self._told: set[Revision] = set()

    def news(self) -> _News:
        """What a worker has opened and recorded since it last told."""
        found: _News = {}
        for revision, opened in self.source.asked.items():
            recorder = self.recorders.get(opened) if isinstance(opened, Opened) else None
            entries = recorder.news() if recorder else {}
            if entries or revision not in self._told:
                found[revision] = entries
        self._told.update(found)
        return found

    def learn(self, news: _News) -> None:
        for revision, entries in news.items():
            self.attempt(revision)
            if entries:
                self.recorders[self.source.open(revision)].entries.update(entries)

    def attempt(self, revision: Revision) -> Opened | NoVerdictError:
        if revision not in self.asked:
            opened = self.source.attempt(revision)
            if isinstance(opened, Opened) and revision.pin.kind != "path":
                package = revision.pin.package
                if opened not in self.recorders:
                    self.recorders[opened] = self._recorder(revision, opened)
                provider = declared_provider(package, self.recorders[opened], "", opened.provider.version)
                opened = Opened(provider, opened.resolved, "rules", self.known(revision))
            self.asked[revision] = opened
        return self.asked[revision]

    def attempt_all(self, revisions: Iterable[Revision]) -> None:
        """In this thread, since the evaluator has one ledger."""
        for revision in revisions:
            self.attempt(revision)

    def _recorder(self, revision: Revision, opened: Opened) -> Recorder:
        pin, parts = revision.pin, self._workspace.parts
        part = next((part for part in parts if pin.package in (each.package for each in part.pins)), parts[0])
        revisions = {**part.lineup(part.pins).revisions, pin.package: revision}
        roots = [root for root in opened.provider.roots if root.isidentifier()]
        return Recorder(Lineup(self.source, part.code.provider, revisions), opened.provider, roots)

    def known(self, revision: Revision) -> Known:
        """All but its names."""
        opened, package = self.source.open(revision), revision.pin.package
        rules = [rule for file in self.rules.files_of(package).values() for rule in file.rule]
        answers = {label(rule): applies_at(self.source, revision, rule) for rule in rules if label(rule)}
        applies = {name: answer for name, answer in sorted(answers.items()) if answer is not None}
        version = opened.provider.version
        return Known(
            package, opened.resolved or "unnamed", version=version * (version != opened.resolved), applies=applies
        )


def write_snapshot(root: Path, settings: Settings, access: Access, progress: Progress) -> RuleFile:
    """The earlier snapshot is not read, so a damaged one does not stand in the way."""
    source = Workspace(root, settings, Options(access), rules=load_rules(root, settings.rules, snapshot=False))
    wanted = _findings(check(source, progress))
    progress("recording signatures")
    tables = _record(source)
    text = write_rules(_file(tables))
    verdicts = list(differences(wanted, _findings(_replay(source, text, progress)), source.tree))
    for package, verdict in verdicts:
        _add(source, tables, package, verdict)
    file = _file(tables)
    save(root / SNAPSHOT, write_rules(file) if verdicts else text)
    return file


def _findings(report: Report) -> tuple[Finding, ...]:
    if report.problems:
        raise NoVerdictError(f"{SNAPSHOT} was not written, because there is no verdict: {' '.join(report.problems)}")
    return report.findings


def _record(source: Workspace) -> dict[Opened, Known]:
    shelf = _Recording(source)
    for part in source.parts:
        trials = plan(shelf, part.code.provider, part.subjects(), part.code.imported)
        for lineup in lineups_of(trials):
            lineup.prepare()
        checker = Checker(part.code, trials, {}, list(part.code.digests))
        for news in in_parallel(partial(_ask, shelf, checker), checker.stale()):
            shelf.learn(news)
    shelf.attempt_all(list(source.shelf.asked))
    tables = {}
    for opened, recorder in shelf.recorders.items():
        revisions = [revision for revision in shelf.asked if source.shelf.asked[revision] is opened]
        entries = sorted(recorder.entries.items())
        tables[opened] = replace(
            shelf.known(revisions[0]),
            pins=tuple(sorted({spelling(shelf, revision) for revision in revisions})),
            symbols={name: entry for name, entry in entries if entry is not None},
            absent=tuple(name for name, entry in entries if entry is None and not is_keyword(name)),
            keywords=tuple(name for name, _ in entries if is_keyword(name)),
        )
    return tables


def _ask(shelf: _Recording, checker: Checker, paths: Sequence[str]) -> _News:
    for path in paths:
        checker.check(path)
    return shelf.news()


def _file(tables: Mapping[Opened, Known]) -> RuleFile:
    return RuleFile(FORMAT, known=tuple(sorted(tables.values(), key=lambda k: (k.package, k.revisions, k.pins))))


def _replay(source: Workspace, text: bytes, progress: Progress) -> Report:
    shelf, workspace = source.shelf, source.varied(source.options, source.tree)
    rules = Rulebook({SNAPSHOT: text, **shelf.rules.texts})
    workspace.shelf = Shelf(shelf.store, shelf.tree_at, shelf.python, rules, offline=True)
    workspace.shelf.prefers_snapshot = True
    return check(workspace, progress)


def _add(source: Workspace, tables: dict[Opened, Known], package: str, verdict: Verdict) -> None:
    """To each revision that the package is pinned at today."""
    pins = (pin for part in source.parts for pin in part.pins if pin.package == package)
    for opened in {source.shelf.asked.get(Revision(pin)) for pin in pins}:
        if isinstance(opened, Opened) and opened in tables:
            verdicts = sorted(
                (*tables[opened].verdict, verdict),
                key=lambda v: (v.path, v.text, v.occurrence, v.columns, v.code, v.message),
            )
            tables[opened] = replace(tables[opened], verdict=tuple(verdicts))
