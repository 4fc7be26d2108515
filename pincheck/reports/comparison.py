"""The changes between two revisions, as text and JSON."""

from collections.abc import Iterator

from pincheck.model.change import EFFECTS, Change, Comparison
from pincheck.model.pin import short_revision
from pincheck.reports import json
from pincheck.reports.view import View, page
from pincheck.reports.wording import counted

_MOST_PLACES = 12
_ROLES = {"silent": "error", "raises": "warning", "harmless": "good"}


def as_json(found: Comparison) -> str:
    changes = [
        {
            "symbol": change.names[0],
            "aliases": change.names[1:],
            "kind": change.how,
            "effect": EFFECTS[change.how],
            "message": change.message,
            "was": change.was,
            "now": change.now,
            "uses": [json.place(span) for span in change.places],
            "commit": change.commit or None,
            "subject": change.subject,
        }
        for change in found.changes
    ]
    return json.document(package=found.package, old=found.old, new=found.new, changes=changes, others=found.others)


def as_text(found: Comparison, view: View) -> str:
    lines = [line for change in found.changes for line in _change(change, view)]
    effects = [EFFECTS[change.how] for change in found.changes]
    summary = counted(len(effects), "change")
    if found.others is not None:
        summary += f" {'touches' if len(effects) == 1 else 'touch'} this project"
    summary += f", {effects.count('silent'):,} of them silent" * (len(effects) > 1)
    if found.others:
        summary += f"; {found.others:,} more {'does' if found.others == 1 else 'do'} not (--all lists them)"
    move = f"{found.package} {short_revision(found.old)} to {short_revision(found.new)}: "
    return page([*lines, *[""] * bool(lines), *view.hang("", move + summary)])


def _change(change: Change, view: View) -> Iterator[str]:
    effect = EFFECTS[change.how]
    yield from view.hang(f"{effect:<10}", f"{change.names[0]}: {change.message}", _ROLES[effect])
    places = [str(span) for span in change.places]
    rest = f" and {len(places) - _MOST_PLACES:,} more" * (len(places) > _MOST_PLACES)
    rows = {
        "was": change.was * (change.how == "moved"),
        "now": change.now * (change.how == "moved"),
        "commit": f"{short_revision(change.commit)} {change.subject}".strip(),
        "used": ", ".join(dict.fromkeys(places[:_MOST_PLACES])) + rest,
    }
    for title, text in rows.items():
        yield from view.hang(f"{'':10}{title:<8}", text, "frame") if text else ()
