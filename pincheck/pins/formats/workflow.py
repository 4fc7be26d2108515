"""CI workflows: GitHub Actions, GitLab CI and others of their shape."""

import re
from typing import Any

from msgspec.structs import replace

from pincheck.pins.address import git_pin
from pincheck.pins.data import items, load_yaml, string, strings, table
from pincheck.pins.located import UNKNOWN, Document, group, join, substitute
from pincheck.pins.manifest import Draft
from pincheck.pins.script import Script

_SCRIPT_KEYS = ("run", "command", "commands", "before_script", "script", "bash")
_MOST_ROUNDS = 8


def parse(document: Document, draft: Draft) -> None:
    data = load_yaml(document)
    inputs = [table(data, "inputs"), *(table(event, "inputs") for event in table(data, "on").values())]
    defaults = {
        f"inputs.{name}": _filled(string(entry, "default"), {}) or UNKNOWN
        for each in inputs
        for name, entry in each.items()
    }
    _visit(data, defaults, draft, set())
    draft.manifest.pins = list(dict.fromkeys(draft.manifest.pins))


def _visit(node: Any, outer: dict[str, str], draft: Draft, seen: set[int]) -> None:
    if not isinstance(node, dict | list) or id(node) in seen:
        return
    seen.add(id(node))
    matrix = _matrix(node)
    for turn in range(min(max(map(len, matrix.values()), default=1), _MOST_ROUNDS)):
        values = outer | {name: choices[turn % len(choices)] for name, choices in matrix.items()}
        for name, value in (table(node, "variables") | table(node, "env")).items():
            values[name] = _filled(value, values) if isinstance(value, str) else UNKNOWN
        first = len(draft.manifest.pins)
        _read_step(table(node), values, draft)
        inner_seen = set(seen) if matrix else seen
        for inner in node.values() if isinstance(node, dict) else node:
            _visit(inner, values, draft, inner_seen)
        # A matrix tries several revisions on purpose, so those are alternatives and not copies.
        tried = {value for choices in matrix.values() if len(choices) > 1 for value in choices}
        draft.manifest.pins[first:] = [
            replace(pin, marker="matrix") if pin.revision in tried else pin for pin in draft.manifest.pins[first:]
        ]


def _read_step(step: dict[str, Any], values: dict[str, str], draft: Draft) -> None:
    lines = [part for key in _SCRIPT_KEYS for line in strings(step.get(key)) for part in (_filled(line, values), "\n")]
    if lines:
        Script(draft, dict(values)).run(join(lines))
    given = {name: _filled(value, values) for name, value in table(step, "with").items() if isinstance(value, str)}
    if string(step, "uses").startswith("actions/checkout@") and given.get("repository") and given.get("ref"):
        with draft.reading(step["with"]["ref"]):
            draft.add(git_pin("", join(["https://github.com/", given["repository"]]), given["ref"]))
    for value in given.values():
        for pair in re.finditer(r"(?m)^[ \t]*(\w+://\S+)[ \t]+([0-9a-f]{40})\b", value):
            with draft.reading(group(pair)):
                draft.add(git_pin("", group(pair, 1), group(pair, 2)))


def _matrix(node: Any) -> dict[str, list[str]]:
    matrix = table(node, "strategy", "matrix")
    found: dict[str, list[str]] = {}
    for row in [matrix, *items(matrix.get("include"))]:
        for name, value in table(row).items():
            if choices := strings(value):
                found.setdefault(f"matrix.{name}", []).extend(choices)
    return found


def _filled(text: str, values: dict[str, str]) -> str:
    def value(expression: re.Match[str]) -> str:
        for term in re.finditer(r"'([^']*)'|([^\s|]+)", group(expression, 1) if "&&" not in expression[1] else ""):
            name = re.sub(r"^(?:env\.|github\.event\.)", "", term[2] or "")
            if (found := group(term, 1) or values.get(name, UNKNOWN)) != UNKNOWN:
                return found
        return UNKNOWN

    return substitute(r"\$\{\{([^{}=]*)\}\}|\$\{\{[^{}]*\}\}", lambda m: UNKNOWN if m[1] is None else value(m), text)
