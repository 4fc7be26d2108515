"""What finding codes mean, for the terminal and for `docs/findings.md`."""

from collections.abc import Sequence

from msgspec import to_builtins

from pincheck.checks.catalogue import Explanation
from pincheck.reports import json
from pincheck.reports.view import View, page


def as_json(explanations: Sequence[Explanation]) -> str:
    return json.document(codes=to_builtins(explanations))


def as_list(explanations: Sequence[Explanation], view: View) -> str:
    width = max(len(one.code) for one in explanations) + 2
    return page(line for one in explanations for line in view.hang(one.code.ljust(width), one.summary, "bold"))


def as_text(explanation: Explanation, view: View) -> str:
    lines = view.hang(f"{explanation.code}: ", explanation.summary, "bold", indent=2)
    for block in filter(None, explanation.body.split("\n\n")):
        is_prose = not block.startswith((" ", "- ", "|", "```"))
        lines += ["", *(view.wrap(" ".join(block.split()), 0, 0) if is_prose and view.width else block.splitlines())]
    return page(lines)


def as_markdown(explanations: Sequence[Explanation]) -> str:
    lines = [
        "# Findings",
        "",
        "<!-- `make docs` writes this page from the docstrings in pincheck/checks/. -->",
        "",
        "`pincheck explain CODE` prints each of these. [Settings](settings.md) can silence one or change its severity.",
        "",
        "| code | meaning |",
        "|---|---|",
        *(f"| [`{one.code}`](#{one.code}) | {sentence(one.summary)} |" for one in explanations),
    ]
    for one in explanations:
        lines += ["", f"## {one.code}", "", sentence(one.summary), *(["", one.body] if one.body else [])]
    return page(lines)


def sentence(summary: str) -> str:
    return summary[:1].upper() + summary[1:]
