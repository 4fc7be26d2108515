"""Checks one top-level statement: evaluates it at each revision, and weighs the evidence for each use."""

from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pincheck.checks import _evidence as evidence
from pincheck.checks import argument_moved, arguments_crossed
from pincheck.checks._uses import Objection, signature_note
from pincheck.engine.lineup import Lineup
from pincheck.engine.outcome import Outcome, Suspect
from pincheck.engine.plan import Contrast, Trial
from pincheck.engine.surveys import Surveys, is_imported
from pincheck.flow.bits import ANY_PIN, import_bits
from pincheck.flow.guards import catches
from pincheck.flow.memo import LEDGER
from pincheck.flow.session import Session
from pincheck.model.finding import Finding
from pincheck.model.pin import short_revision
from pincheck.model.report import Unchecked
from pincheck.python.nodes import Call, Statement
from pincheck.python.walk import last_name
from pincheck.uses.loading import guarded_by_importers
from pincheck.uses.use import Invocation, Key, Reference, Store, Unpacking, Use


class Then(Struct, frozen=True):
    """The same use at another revision of one package."""

    use: Use
    package: str
    number: int
    lineup: Lineup

    @property
    def label(self) -> str:
        opened = self.lineup.opened(self.package)
        return (short_revision(opened.resolved) if opened else "") or "the earlier pin"


def judge(trials: Sequence[Trial], path: str, statement: Statement) -> Outcome:
    outcome, first, surveys = Outcome(), trials[0].lineup, Surveys(path, statement)
    for index, trial in enumerate(trials):
        if (trial.own is None or is_imported(first, trial.own)) and (uses := surveys.at(trial.lineup.session)):
            contrasts = surveys.contrasted(trial) if trial.contrasts else []
            weigher = _Weigher(outcome, trial, index, surveys.at)
            for key, use in uses.items():
                thens = list(_thens(key, use, contrasts)) if contrasts else []
                if trial.own is None or not evidence.packages_of(use).isdisjoint(trial.own) or thens:
                    weigher.weigh(use, thens)
            weigher.apply_rules()
    surveys.release()
    return outcome


def _thens(key: Key, use: Use, contrasts: list[tuple[Contrast, dict[Key, Use]]]) -> Iterator[Then]:
    packages: dict[Use, list[str]] = {}
    for contrast, uses in contrasts:
        then = uses.get(key)
        if then is None or then.unchecked:
            then = evidence.by_symbol(use, contrast.lineup.session) or then
        if then is not None:
            if then not in packages:
                packages[then] = [use.package, *sorted(evidence.packages_of(use) | evidence.packages_of(then))]
            if package := next((package for package in packages[then] if package in contrast.changed), ""):
                yield Then(then, package, contrast.numbers[package], contrast.lineup)


def _sound(thens: list[Then], known: dict[Use, bool]) -> list[Then]:
    for then in thens:
        if then.use not in known:
            known[then.use] = not (then.use.unchecked or evidence.objection_to(then.use))
    return [then for then in thens if known[then.use]]


class _Weigher:
    def __init__(
        self, outcome: Outcome, trial: Trial, index: int, uses_in: Callable[[Session], dict[Key, Use]]
    ) -> None:
        self._uses_in, self._rules = uses_in, trial.lineup.shelf.rules
        self._outcome, self._trial, self._index = outcome, trial, index
        self._ruled: dict[Invocation | Store, list[Then]] = {}

    def apply_rules(self) -> None:
        if self._ruled:
            from pincheck.engine.ruling import Ruling

            Ruling(self._outcome, self._trial, self._index, self._placed).apply(self._ruled)

    def weigh(self, use: Use, thens: list[Then]) -> None:
        reason = use.unchecked
        objection = None if reason else evidence.objection_to(use)
        sound = _sound(thens, {use: not (reason or objection)}) if thens else []
        if objection is not None:
            reason = self._object(use, objection, sound)
        elif reason and sound:
            self._outcome.problems += _hidden(use, sound, reason)
        elif not (reason or use.guards.reason):
            crossed = arguments_crossed.check(use) if type(use) is Invocation else None
            if crossed or sound:
                self._compare(use, thens, sound, self._placed(crossed) if crossed else None)
            if type(use) is Invocation and use.arguments.keywords:
                _ask_for_keywords(use, self._trial.lineup)
        is_plain = objection is None and not use.guards.reason
        if (type(use) is Invocation or type(use) is Store) and is_plain and self._rules.covers(use.package):
            self._ruled[use] = thens
        is_answered = type(use) is Reference and use.is_called and objection is None
        if not (is_answered or type(use) in (Unpacking, Store) or self._index):
            self._count(use, reason)

    def _count(self, use: Use, reason: str) -> None:
        if reason:
            self._outcome.unchecked.append(Unchecked(use.span, use.package, use.symbol, reason))
        else:
            self._outcome.checked[use.package] = self._outcome.checked.get(use.package, 0) + 1

    def _object(self, use: Use, objection: Objection, sound: list[Then]) -> str:
        """Report it, or say why it cannot be."""
        if objection.exception and catches(use.guards.caught, objection.exception):
            return f"it would raise {objection.exception}, which is caught"
        witness = next((then for then in sound if evidence.settles(then.use, use, objection)), None)
        reason = use.guards.reason or ("" if witness else objection.doubt or objection.suspicion())
        if reason := reason or objection.excuse() or guarded_by_importers(use, objection.exception):
            return reason
        overruled = evidence.overruling(use, objection, witness.use if witness else None, self._uses_in)
        if overruled is not None:
            return overruled
        finding = objection.finding()
        if witness is not None:
            was = signature_note("was", witness.use.target) if isinstance(witness.use, Invocation) else []
            notes = (*(was or [("was", "there at" if isinstance(use, Reference) else "right at")]), *finding.notes)
            finding = _dated(replace(finding, notes=notes), witness)
            finding = _with_port(finding, sound, use, sound)
        self._outcome.findings.append(self._placed(finding))
        return ""

    def _compare(self, use: Use, thens: list[Then], sound: list[Then], settled: Finding | None) -> None:
        """`settled` is what holds whichever revision the use was written for."""
        findings: dict[int, Finding] = {}
        changes: dict[tuple[Use, bool], tuple[Finding | None, Finding | None]] = {}
        for then in (then for then in sound if then.use is not use):
            is_recent = bool(then.number) and self._trial.subjects[then.package].is_recent(then.number)
            is_newest = self._trial.lineup.revisions[then.package].end == "newest"
            if then.number or is_newest or evidence.is_ignored(then.use, use):
                if (then.use, is_recent) not in changes:
                    changes[then.use, is_recent] = evidence.changes(then.use, use, is_recent=is_recent)
                lasting, as_written = changes[then.use, is_recent]
                if as_written and then.number and not (settled and settled.severity == "error" != as_written.severity):
                    findings[then.number] = self._placed(_with_port(_dated(as_written, then), [then], use, sound))
                if (change := lasting or (None if then.number else as_written)) and not (
                    settled and settled.severity == "error"
                ):
                    settled = self._placed(_with_port(_dated(change, then), sound, use, sound))
        call = use.source if isinstance(use, Unpacking) else use
        if findings and isinstance(call, Invocation):
            package = next(then.package for then in sound if then.number in findings)
            earlier = {t.number: t.use.source if isinstance(t.use, Unpacking) else t.use for t in thens if t.number}
            calls = {number: each for number, each in earlier.items() if isinstance(each, Invocation)}
            layouts = {number: each.layout for number, each in {**calls, 0: call}.items()}
            matter = {s.index for n in findings if n in calls for s, _, _ in argument_moved.moved_slots(calls[n], call)}
            node = call.node
            self._outcome.suspects.append(
                Suspect(
                    use.frame.file.path,
                    last_name(node) if isinstance(node, Call) else "",
                    node.start,
                    node.end,
                    self._index,
                    package,
                    layouts,
                    tuple(sorted(matter)),
                    findings,
                    settled,
                )
            )
        elif settled:
            self._outcome.findings.append(settled)

    def _placed(self, finding: Finding) -> Finding:
        """With the pin that it is about."""
        LEDGER.mask |= import_bits(ANY_PIN)  # Its line may shift when another moves.
        lineup = self._trial.lineup
        revision, opened = lineup.revisions[finding.package], lineup.opened(finding.package)
        pin = revision.pin
        label = pin.label
        if pin.kind == "range" and opened:
            label = f"{opened.resolved}, the {revision.end} of {pin.label}"
        extras = f" [{', '.join(pin.extras)}]" if pin.extras else ""
        return replace(
            finding, notes=(("pinned", f"{pin.package} {label}{extras}  {pin.span or '--pin'}"), *finding.notes)
        )


def _ask_for_keywords(use: Invocation, lineup: Lineup) -> None:
    """A snapshot vouches for a keyword that goes into `**kwargs` only if the source was asked about it."""
    opened, target = lineup.opened(use.package), use.target
    if opened and opened.known and target and (names := opened.provider.compiled(target.callee.symbol.split(".")[0])):
        for slot in use.slots:
            if slot.keyword and not slot.places:
                names.find(f"{target.callee.symbol}({slot.keyword}=)")


def _dated(finding: Finding, then: Then) -> Finding:
    gap = " " if finding.code == "name-missing" else "  "
    notes = tuple((title, f"{text}{gap}{then.label}" if title == "was" else text) for title, text in finding.notes)
    return replace(finding, notes=notes, package=then.package)


def _with_port(finding: Finding, thens: list[Then], use: Use, sound: list[Then]) -> Finding:
    from pincheck.fixes.offer import with_port

    return with_port(finding, [t.use for t in thens if t.number], use, [t.use for t in sound if not t.number])


def _hidden(use: Use, sound: list[Then], reason: str) -> list[str]:
    """The problem, if there is one, of a use that can no longer be checked."""
    return [
        f"{then.package}: {then.use.symbol} was checked at {then.label} and cannot be at today's pin, because {reason} "
        f"({use.span}). Check its calls yourself, then run `pincheck accept {then.package}`."
        for then in sound
        if then.number and evidence.is_lost(then.use, use)
    ][:1]
