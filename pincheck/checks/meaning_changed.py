"""meaning-changed: the pin moved across a change of meaning that a rule describes, and this call was not touched.

The signature is the same on both sides. A call that was written after the move passes, and so does one whose arguments
or unpacked results were edited with the move or since. If the port lies elsewhere, or none is needed, say so with an
ignore comment or `pincheck accept PACKAGE`. As a warning, it lasts until the next tag.
"""

from pincheck.checks._rules import breach
from pincheck.model.finding import Finding
from pincheck.rules.schema import Rule
from pincheck.uses.sites import Site

CODE = "meaning-changed"


def check(site: Site, rule: Rule) -> Finding:
    return breach(site, rule, CODE)
