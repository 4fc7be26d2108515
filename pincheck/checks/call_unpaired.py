"""call-unpaired: a call that a rule pairs with another lacks its partner on the same value.

Either a path through the function opens something and leaves without closing it, or the closing call is given another
of the opening call's arguments than the one that it takes. Close in a `finally`, and with the value that was opened.

Each function is judged alone. One that hands the value on, by returning or storing it, is not asked to close it, and
neither is a path that leaves because the opening call failed.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from pincheck.checks._rules import breach
from pincheck.model.finding import Finding
from pincheck.rules.schema import Partner, Rule, each
from pincheck.uses.pairs import leak, subject
from pincheck.uses.sites import Site

CODE = "call-unpaired"


def _partners(site: Site, partner: Partner, others: Sequence[Site]) -> list[Site]:
    return [o for o in others if o.use.frame is site.use.frame and o.is_one_of(each(partner.calls))]


def _subject(site: Site, partner: Partner) -> str:
    node = next((node for name in each(partner.on) if (node := site.get(name).node)), None)
    return subject(node, site) if node else ""


def check_closed(site: Site, rule: Rule, partner: Partner, others: Sequence[Site]) -> Finding | None:
    opened, partners = _subject(site, partner), _partners(site, partner, others)
    passed = {subject(given.node, site) for given in site.given.values() if given.node}
    # A closing call on a value that has no visible tie to this call may hold the same one by another name.
    closers = [p for p in partners if (closed := _subject(p, partner)) == opened or closed not in passed]
    rivals = {_subject(other, partner) for other in _partners(site, Partner(rule.calls, partner.on), others)}
    closers = [closer for closer in closers if _subject(closer, partner) not in rivals - {opened}]
    names = [name.rpartition(".")[2] for name in each(partner.calls)]
    if not opened or (exit := leak(site, closers, partners, names)) is None:
        return None
    finding = breach(site, rule, CODE)
    line = site.use.frame.file.span(exit, exit).line
    return replace(finding, notes=(("open", f"on a path that ends at line {line}"), *finding.notes))


def check_opened(site: Site, rule: Rule, partner: Partner, others: Sequence[Site]) -> Finding | None:
    closed, openers = _subject(site, partner), _partners(site, partner, others)
    if not closed or any(_subject(opener, partner) == closed for opener in openers):
        return None
    for opener in openers:
        for name, given in opener.given.items():
            if given.node and subject(given.node, opener) == closed:
                node = next(filter(None, (site.get(on).node for on in each(partner.on))))
                return breach(site, rule, CODE, [(node, f"the `{name}` of {opener.use.name}()")])
    return None
