"""The list of rules and the results of their examples, as text and JSON."""

from collections.abc import Sequence

import msgspec

from pincheck.model.rule import RuleStatus
from pincheck.reports import json
from pincheck.reports.view import View, columns, page
from pincheck.reports.wording import counted


def as_json(rules: Sequence[RuleStatus]) -> str:
    return json.document(rules=msgspec.to_builtins(rules))


def as_list(rules: Sequence[RuleStatus], view: View) -> str:
    rows = [(rule.packages[0], rule.id, rule.severity, rule.file) for rule in rules]
    heading, *table = columns([("package", "rule", "severity", "file"), *rows])
    lines = [view.paint(heading, "bold")]
    for row, rule in zip(table, rules, strict=True):
        lines += [row, *(view.hang("  ", f"{rule.message} ({rule.source})", indent=2) if view.verbose else ())]
    return page(lines)


def as_results(rules: Sequence[RuleStatus], view: View) -> str:
    faults = [f"{rule.file}: {rule.id}: {fault}" for rule in rules for fault in rule.faults or ()]
    failed, total = sum(bool(rule.faults) for rule in rules), counted(len(rules), "rule")
    summary = f"failed: the examples of {failed} of {total}" if failed else f"passed: the examples of {total}"
    return page([*(line for fault in faults for line in view.hang("", fault, indent=2)), summary])
