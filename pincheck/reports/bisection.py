"""How far a pin can move, as text and JSON."""

from itertools import groupby

from pincheck.model.bisection import Bisection, Probe
from pincheck.model.pin import short_revision
from pincheck.reports import json
from pincheck.reports.view import View, page
from pincheck.reports.wording import causes, counted

_CELLS = 60
_MARKS = {"fits": ("=", "good"), "breaks": ("x", "error"), "no verdict": ("?", "warning")}


def as_json(found: Bisection) -> str:
    bad = found.first_bad
    return json.document(
        package=found.package,
        last_good=found.last_good.revision,
        first_bad=bad and bad.revision,
        findings=[json.finding(each) for each in bad.findings] if bad else [],
        revisions=found.probes[-1].place,
        checked=[{"revision": each.revision, "state": each.state, "problem": each.problem} for each in found.probes],
    )


def as_text(found: Bisection, view: View) -> str:
    first, last, good, bad = found.probes[0], found.probes[-1], found.last_good, found.first_bad
    counts = [counted(last.place, found.noun), f"{len(found.probes) - 1:,} checked"]
    counts[1:1] = [f"{found.touching:,} to the files in use"] * (found.noun == "commit")
    lines = view.hang("", f"{found.package} {_name(first)} to {_name(last)}: {', '.join(counts)}")
    runs = [list(run) for _, run in groupby(found.probes, lambda probe: probe.state)]
    lines += ["", f"  {_strip(runs, last.place + 1, view)}", ""]
    for run in runs:
        mark, role = _MARKS[run[0].state]
        text = " to ".join(dict.fromkeys(map(_name, (run[0], run[-1]))))
        cause = run[0].problem if run[0].state == "no verdict" else run[0].subject
        lines += view.hang(f"  {mark} {run[0].state:<12}", text + f"  ({cause})" * bool(cause), role)
    lines += ["", *view.hang("last good: ", f"{_name(good)} {good.subject}".strip(), "good")]
    if bad:
        lines += view.hang("first bad: ", f"{_name(bad)} {bad.subject}".strip(), "error")
        for group in causes(bad.findings):
            more = f" and {len(group) - 1:,} more" * (len(group) > 1)
            lines += view.hang("  ", f"{group[0].span}{more}  [{group[0].code}] {group[0].message}", indent=6)
    return page(lines)


def _name(probe: Probe) -> str:
    return short_revision(probe.revision)


def _strip(runs: list[list[Probe]], total: int, view: View) -> str:
    """Even the shortest run gets a cell."""
    scale = min(1.0, min(_CELLS, (view.width or 80) - 4 - len(runs)) / total)
    cells = ((_MARKS[run[0].state], max(1, round((run[-1].place - run[0].place + 1) * scale))) for run in runs)
    return "".join(view.paint(mark * count, role) for (mark, role), count in cells)
