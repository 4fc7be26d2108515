"""Holds the sound uses of one statement to the rules of their packages."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from pincheck.checks._breaches import breaches, misuse_of_c
from pincheck.engine.outcome import Outcome, Suspect
from pincheck.engine.plan import Trial
from pincheck.engine.shelf import Revision, Shelf
from pincheck.model.finding import Finding
from pincheck.model.report import Unchecked
from pincheck.python.walk import last_name
from pincheck.rules.applicability import Edition, holds, label
from pincheck.rules.schema import Rule, each
from pincheck.uses.sites import Site
from pincheck.uses.use import Invocation, Store, Use

if TYPE_CHECKING:
    from pincheck.engine.judge import Then


class Ruling:
    def __init__(self, outcome: Outcome, trial: Trial, index: int, placed: Callable[[Finding], Finding]) -> None:
        self._outcome, self._trial, self._index, self._placed = outcome, trial, index, placed
        self._shelf = trial.lineup.shelf

    def apply(self, uses: Mapping[Invocation | Store, Sequence["Then"]]) -> None:
        """One fault is one finding, so a use that has an error already is left alone."""
        sites = [Site(use) for use in uses]
        earlier = (*self._outcome.findings, *(suspect.otherwise for suspect in self._outcome.suspects))
        faulted = {finding.span for finding in earlier if finding and finding.severity == "error"}
        for site in (site for site in sites if site.use.span not in faulted):
            files = self._shelf.rules.files_of(site.use.package).values()
            misuse = misuse_of_c(site, [library for file in files for library in file.library])
            found = [misuse] if misuse else self._findings(site, sites, uses[site.use])
            self._outcome.findings += map(self._placed, found)

    def _findings(self, site: Site, others: Sequence[Site], thens: Sequence["Then"]) -> list[Finding]:
        """A fault is not repeated by a milder rule of its kind, nor by the change of meaning behind it."""
        use, found, undecided = site.use, list[Finding](), list[Rule]()
        changes: list[tuple[Rule, Finding]] = []
        for rule in (rule for file in self._shelf.rules.files_of(use.package).values() for rule in file.rule):
            for finding in breaches(site, rule, others):
                if rule.changed:
                    changes.append((rule, finding))
                elif answer := applies_at(self._shelf, self._trial.lineup.revisions[use.package], rule):
                    found.append(finding)
                elif answer is None:
                    undecided.append(rule)
        for rule, finding in changes:
            if not any(rule.severity in (other.severity, "warning") for other in found):
                self._across(site, rule, finding, thens)
        if undecided and not found:
            self._undecided(use, undecided[0])
        errors = {(finding.span, finding.code) for finding in found if finding.severity == "error"}
        return [f for f in found if f.severity == "error" or (f.span, f.code) not in errors]

    def _undecided(self, use: Use, rule: Rule) -> None:
        reason = f"it breaks the rule {rule.id}, and this pin does not show whether that applies"
        self._outcome.unchecked.append(Unchecked(use.span, use.package, use.symbol, reason))

    def _across(self, site: Site, rule: Rule, finding: Finding, thens: Sequence["Then"]) -> None:
        """History decides, among the earlier revisions that lie on the other side of the change."""
        use, subject = site.use, self._trial.subjects[site.use.package]
        findings = {}
        for then in thens:
            is_open = then.number and (rule.severity == "error" or subject.is_recent(then.number))
            if is_open and then.package == use.package and isinstance(then.use, Invocation):
                earlier = next(c.lineup for c in self._trial.contrasts if c.numbers.get(use.package) == then.number)
                now, was = (
                    each_site.parameters.issuperset(each(rule.applies.parameters))
                    and applies_at(self._shelf, lineup.revisions[use.package], rule)
                    for each_site, lineup in ((site, self._trial.lineup), (Site(then.use), earlier))
                )
                if now is None or was is None:
                    self._undecided(use, rule)
                elif now != was:
                    side = "before" if now else "after"
                    note = "was", f"written for {then.label}, {side} the change"
                    findings[then.number] = self._placed(replace(finding, notes=(note, *finding.notes)))
        if findings and isinstance(use, Invocation):
            place = use.frame.file.path, last_name(use.call), use.node.start, use.node.end
            self._outcome.suspects.append(Suspect(*place, self._index, use.package, {}, (), findings, any_edit=True))


def applies_at(shelf: Shelf, revision: Revision, rule: Rule) -> bool | None:
    known = shelf.open(revision).known
    if known and label(rule) in known.applies:
        return known.applies[label(rule)]
    return shelf.memo.get((revision, rule), lambda: holds(rule.applies, _edition(shelf, revision)))


def _edition(shelf: Shelf, revision: Revision) -> Edition:
    opened, pin = shelf.open(revision), revision.pin
    provider = opened.provider
    if opened.origin == "rules":
        return Edition(provider.version)

    def contains(commit: str) -> bool:
        history = shelf.store.upstream(pin)
        found = history.lookup(commit.lower())
        return found is not None and history.is_ancestor(found, opened.resolved)

    # Every commit between two releases has one version in its metadata, so a tag says more.
    tag = re.fullmatch(r"(?:[a-z]+-|v)?(\d+(?:\.\d+)+)(?:-?rc\d+)?", pin.requested or pin.revision)
    version = tag[1] if tag and pin.kind == "git" else provider.version
    return Edition(version, provider.tree, contains if pin.kind == "git" else None)
