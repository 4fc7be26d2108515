"""feature-unsupported: a rule says that this call or argument does not work at the pin, or not in this mode.

The name is there and the arguments bind, so only running it would show the fault. Where the mode is chosen by the call
that a function is handed to, the finding is on the call inside that function, and names the one that chose the mode.
It is a warning at most if a test that cannot be decided stands between the two.
"""

from pincheck.checks._rules import breach
from pincheck.model.finding import Finding
from pincheck.rules.schema import Rule
from pincheck.uses.sites import Site

CODE = "feature-unsupported"


def check(site: Site, rule: Rule) -> Finding:
    return breach(site, rule, CODE)
