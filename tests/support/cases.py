"""The cases of `tests/cases/`: a dependency, a project that calls it, and what each line must give.

A case holds files, each after a line `--- PATH`:

- `before/` holds the dependency `dep` at the earlier pin, `after/` at today's, and `both/` what they share.
- `other/` holds a second dependency, `other`, whose pin stays.
- Any other path is the project's.

A line of the project ends in `# error: CODE`, `# warning: CODE` or `# unchecked`, or else it must be quiet.
Text in quotes after that must be in the finding or the reason.
"""

import re
from pathlib import Path

import pincheck
from tests.support.repositories import write

CASES = Path(__file__).parents[1] / "cases"
PATHS = sorted(CASES.glob("*/*.txt"))
_MARK = re.compile(r'# (?:(error|warning): ([a-z-]+)|unchecked)(?: "(.*)")?$')
_UPSTREAM = ("before/", "after/", "both/", "other/")


def case_name(path):
    return f"{path.parent.name}-{path.stem}"


def read_case(path):
    _, *pieces = re.split(r"(?m)^--- (\S+)\n", path.read_text("utf-8"))
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def is_project(path):
    return not path.startswith(_UPSTREAM)


def expected(files):
    """By file and line, the verdict and the text that goes with it."""
    lines = ((p, n, line) for p in filter(is_project, files) for n, line in enumerate(files[p].splitlines(), 1))
    marks = ((path, number, _MARK.search(line)) for path, number, line in lines)
    return {(path, n): (f"{m[1]}: {m[2]}" if m[1] else "unchecked", m[3] or "") for path, n, m in marks if m}


def lay_out(folder, files):
    """Write the case into a folder, and give the options that check it."""
    has_move = any(path.startswith("before/") for path in files)
    pins = [f"dep @ {(folder / ('before' if has_move else 'after')).as_uri()}"]
    pins += [f"other @ {(folder / 'other').as_uri()}"] * any(path.startswith("other/") for path in files)
    write(folder / "project", {"requirements.txt": "\n".join(pins), ".python-version": "3.11"})
    for path, content in files.items():
        homes = ("before", "after") if path.startswith("both/") else ("project" if is_project(path) else "",)
        for home in homes:
            write(folder / home, {path.removeprefix("both/"): content})
    return {"path": folder / "project", "pins": [f"dep @ {(folder / 'after').as_uri()}"] * has_move}


def run_case(folder, files):
    return pincheck.check(**lay_out(folder, files))


def verdicts(report):
    """In the form of `expected`. Several findings on one line are joined."""
    found = {(use.span.path, use.span.line): ("unchecked", use.reason) for use in report.unchecked}
    lines = {}
    for finding in report.findings:
        if finding.severity != "note":
            lines.setdefault((finding.span.path, finding.span.line), []).append(finding)
    for line, findings in lines.items():
        words = [text for f in findings for text in (f.message, *(" ".join(note) for note in f.notes))]
        found[line] = ", ".join(f"{f.severity}: {f.code}" for f in findings), "\n".join(words)
    return found


def differences(files, report):
    wanted, found = expected(files), verdicts(report)
    pairs = ((line, wanted.get(line, ("", "")), found.get(line, ("", ""))) for line in sorted({*wanted, *found}))
    return [
        f"{path}:{number}: {files[path].splitlines()[number - 1].strip()}  GAVE {given or 'nothing'} {words}"
        for (path, number), (verdict, text), (given, words) in pairs
        if verdict != given or text not in words
    ]
