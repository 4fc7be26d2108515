"""What the checks of rules share."""

from collections.abc import Iterable

from pincheck.checks._uses import found
from pincheck.model.finding import Finding
from pincheck.python.nodes import Node
from pincheck.rules.schema import Rule
from pincheck.uses.sites import Site
from pincheck.uses.use import Invocation


def breach(site: Site, rule: Rule, code: str, labels: Iterable[tuple[Node | None, str]] = ()) -> Finding:
    call = site.use.node
    inside = [(node, text) for node, text in labels if node and call.start <= node.start < call.end]
    message = f"{site.use.name}{'()' * isinstance(site.use, Invocation)}: {' '.join(rule.message.split())}"
    return found(site.use, code, rule.severity, message, inside, [("rule", f"{rule.id}  {rule.source}")])
