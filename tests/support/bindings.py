"""Cases for the readers of compiled code, and listings of what the readers find.

A case file has source files, each after a line `--- PATH`. Then, after each line `=== MODULE`, comes the listing
that the module must have.
"""

import re
from pathlib import Path

from pincheck.bindings.find import compiled_module
from pincheck.bindings.headers import read_headers

CASES = Path(__file__).parents[1] / "bindings" / "cases"


def read_case(path):
    """The files by path, and the expected listings by module."""
    _, *pieces = re.split(r"^(---|===) (\S+)\n", path.read_text(encoding="utf-8"), flags=re.M)
    sections = list(zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True))
    files = {name: text for mark, name, text in sections if mark == "---"}
    return files, {name: text.splitlines() for mark, name, text in sections if mark == "==="}


def module_listing(tree, module, reader=""):
    headers = [path for path in tree.paths() if path.endswith(".h")]
    declarations = read_headers(tree, headers, module) if reader == "headers" else compiled_module(tree, module)
    return _listing(declarations, module) if declarations else ["not found"]


def _listing(declarations, module):
    """A line for each name, without the module's own. `(?)` is an unknown signature, and `<name>` a C name."""

    def short(name):
        return name.removeprefix(module + ".")

    lines, pending = [], [module]
    while pending:
        name = pending.pop()
        found = declarations.find(name)
        label = short(name)
        if found.kind in ("class", "function", "method", "static"):
            label += " | ".join(_parameters(s) + f" -> {short(s.returns)}" * bool(s.returns) for s in found.signatures)
            label += "" if found.signatures else "(?)"
        details = [f"from {short(base)}" for base in found.bases] + [f"is {short(found.type)}"] * bool(found.type)
        details += [f"= {found.value}"] * bool(found.value) + ["open"] * declarations.is_open(name)
        lines.append(" ".join([found.kind, label, *details]))
        pending += [f"{name}.{member}" for member in reversed(list(declarations.members(name)))]
    return lines


def _parameters(signature):
    text = signature.render("")
    for parameter in signature.parameters:
        if parameter.name is None and parameter.hint:
            text = re.sub(rf"(?<=[( ]){re.escape(parameter.hint)}(?=[,=)])", r"<\g<0>>", text, count=1)
    return text
