"""value-refused: an argument's value is outside a limit that a rule states.

Constants are folded through arithmetic, names and imports, and through the arguments that an object was made with.
A value that is not known passes, and so does one that is within the limit on some path.
"""

from pincheck.checks._rules import breach
from pincheck.model.finding import Finding
from pincheck.rules.schema import Rule
from pincheck.uses.sites import Site
from pincheck.uses.truth import shown, truth

CODE = "value-refused"


def check(site: Site, rule: Rule) -> Finding | None:
    if truth(site, rule.require) is not False:
        return None
    return breach(site, rule, CODE, [(site.get(name).node, text) for name, text in shown(site, rule.require).items()])
