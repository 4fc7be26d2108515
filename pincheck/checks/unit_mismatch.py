"""unit-mismatch: an argument counts in another unit than a rule says that its parameter does.

The unit is read from the caller's arithmetic, followed through local assignments: `x.stride(0)` counts elements, and
`x.stride(0) * x.element_size()` counts bytes. Where arithmetic shows nothing, a name such as `row_bytes` or
`timeout_ms` does. A value that shows no unit passes. Convert the value, or mend a name that misleads.
"""

from pincheck.checks._rules import breach
from pincheck.model.finding import Finding
from pincheck.rules.conditions import parse_path
from pincheck.rules.schema import Rule
from pincheck.uses.measures import units_of
from pincheck.uses.sites import Site

CODE = "unit-mismatch"
_CONFUSED = ({"bytes", "elements"}, {"pairs", "elements"}, {"seconds", "milliseconds"})


def check(site: Site, rule: Rule) -> Finding | None:
    labels = []
    for key, wanted in rule.unit.items():
        name, *path = parse_path(key)
        node = site.get(str(name)).node
        units = units_of(node, path, site.locals, wanted) if node else ()
        if wrong := next((unit for unit in units if {unit, wanted} in _CONFUSED), ""):
            labels.append((node, f"{wrong}, and `{key}` counts {wanted}"))
    return breach(site, rule, CODE, labels) if labels else None
