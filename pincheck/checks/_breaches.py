"""What one rule finds at one use, wherever the rule applies."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pincheck.checks import (
    argtypes_mismatch,
    call_unpaired,
    enum_mismatch,
    feature_unsupported,
    meaning_changed,
    role_mismatch,
    unit_mismatch,
    value_refused,
)
from pincheck.flow.guards import catches
from pincheck.model.finding import Finding
from pincheck.rules.schema import Inside, Library, Rule, each
from pincheck.uses.kernels import calls_inside
from pincheck.uses.sites import Site
from pincheck.uses.truth import truth
from pincheck.uses.use import Store


def breaches(site: Site, rule: Rule, others: Sequence[Site]) -> Iterator[Finding]:
    """`others` are the calls in the same top-level statement."""
    if isinstance(site.use, Store) and not (rule.unit or rule.require):
        return
    if rule.inside:
        yield from _inside(site, rule, rule.inside)
    elif finding := _at(site, rule, others):
        yield finding


def _inside(site: Site, rule: Rule, inside: Inside) -> Iterator[Finding]:
    if not site.is_one_of(each(inside.calls)) or (inside.when and not truth(site, inside.when)):
        return
    calls = [(Site(use), is_sure) for use, is_sure in calls_inside(site.get(inside.argument).value)]
    for inner, is_sure in calls:
        if not inner.use.guards.reason and (finding := _at(inner, rule, [other for other, _ in calls])):
            severity = "warning" if finding.severity == "error" and not is_sure else finding.severity
            note = "inside", f"{site.use.name}()  {site.use.span}"
            yield replace(finding, severity=severity, notes=(note, *finding.notes))


def _at(site: Site, rule: Rule, others: Sequence[Site]) -> Finding | None:
    if not site.is_one_of(each(rule.calls)) or (rule.raises and catches(site.use.guards.caught, rule.raises)):
        return None
    if not rule.changed and not site.parameters.issuperset(each(rule.applies.parameters)):
        return None
    if (rule.when and not truth(site, rule.when)) or (rule.unless and truth(site, rule.unless)):
        return None
    if rule.closed_by:
        return call_unpaired.check_closed(site, rule, rule.closed_by, others)
    if rule.opened_by:
        return call_unpaired.check_opened(site, rule, rule.opened_by, others)
    if rule.unit:
        return unit_mismatch.check(site, rule)
    if rule.role:
        return role_mismatch.check(site, rule)
    if rule.require:
        return value_refused.check(site, rule)
    return meaning_changed.check(site, rule, others) if rule.changed else feature_unsupported.check(site, rule)


def misuse_of_c(site: Site, libraries: Sequence[Library]) -> Finding | None:
    """What the headers that a rule names show."""
    if isinstance(site.use, Store):
        return argtypes_mismatch.check(site.use)
    return enum_mismatch.check(site, site.use, [name for library in libraries for name in each(library.open_enums)])
