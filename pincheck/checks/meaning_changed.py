"""meaning-changed: the pin moved across a change of meaning that a rule describes, and this call was not touched.

The signature is the same on both sides. A call that was written after the move passes, and so does one whose arguments
or unpacked results were edited with the move or since. So do two calls of one rule, if the result of one goes straight
into the other. If the port lies elsewhere, or none is needed, say so with an ignore comment or
`pincheck accept PACKAGE`. As a warning, it lasts until the next tag.
"""

from collections.abc import Sequence

from pincheck.checks._rules import breach
from pincheck.model.finding import Finding
from pincheck.rules.schema import Rule, each
from pincheck.uses.sites import Site

CODE = "meaning-changed"


def check(site: Site, rule: Rule, others: Sequence[Site]) -> Finding | None:
    fellows = (other for other in others if other is not site and other.is_one_of(each(rule.calls)))
    is_round_trip = any(_feeds(site, other) or _feeds(other, site) for other in fellows)
    return None if is_round_trip else breach(site, rule, CODE)


def _feeds(one: Site, other: Site) -> bool:
    written = (given.node for given in other.given.values() if given.node)
    return any(link is one.use.node for node in written for link in other.locals.chain(node))
