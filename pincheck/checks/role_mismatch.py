"""role-mismatch: a source is passed where a rule says that the destination goes, or the reverse.

This serves parameters whose own names do not tell, such as `global_addr`. The arguments' names are followed through
local assignments. Where the rule gives both roles, both arguments must be named the other way round.
"""

from pincheck.checks._rules import breach
from pincheck.checks._words import names_of, prefers
from pincheck.model.finding import Finding
from pincheck.rules.schema import Rule
from pincheck.uses.sites import Site

CODE = "role-mismatch"


def check(site: Site, rule: Rule) -> Finding | None:
    crossed = {}
    for name, role in rule.role.items():
        node = site.get(name).node
        if node and prefers(names_of(node, site.locals), "source", "destination") not in ("", role):
            crossed[role] = node, f"goes to `{name}`, the {role}"
    return breach(site, rule, CODE, crossed.values()) if crossed.keys() == set(rule.role.values()) else None
