"""`setup.py`, by constant folding."""

from typing import Any

from msgspec.structs import replace

from pincheck.pins.folding.values import elements, options
from pincheck.pins.folding.walk import Call, Walk
from pincheck.pins.formats.requirements import read_lines, without_comment
from pincheck.pins.located import UNKNOWN, Document, split
from pincheck.pins.manifest import Draft


def parse(document: Document, draft: Draft) -> None:
    # Many packages have an ordinary module of this name.
    if not any(tool in document.text for tool in ("setuptools", "distutils", "skbuild", "install_requires")):
        return
    walk = Walk(document, lambda path: draft.read(draft.beside(path)))
    walk.module(document)
    calls = [call for call in walk.calls if call.name.rpartition(".")[2] == "setup"]
    for call in calls:
        name = options(call.keywords.get("name"))[0]
        draft.name(name if isinstance(name, str) and UNKNOWN not in name else None)
        _read_call(call, draft)
    if not calls and "install_requires" in document.text:
        _note(1, "the call of setup()", draft)


def _read_call(call: Call, draft: Draft) -> None:
    lists = [("install_requires", "", call.keywords.get("install_requires"))]
    lists.append(("tests_require", "test", call.keywords.get("tests_require")))
    for extras in options(call.keywords.get("extras_require")):
        pairs = extras.items() if isinstance(extras, dict) else [("", extras)]
        lists += [("extras_require", str(extra), value) for extra, value in pairs]
    if "**" in call.keywords:
        _note(call.line, "the arguments of setup()", draft)
    for keyword, key, value in lists:
        # setuptools takes `extra:marker` for a key.
        extra, _, marker = key.partition(":")
        lines = _lines(value)
        # Text that shows a repository is a pin, so an unknown rest is an error. Other text may be anything.
        known = [line for line in lines if UNKNOWN not in line or "git+" in line]
        first = len(draft.manifest.pins)
        read_lines(known, draft, (extra,) if extra else ())
        if marker:
            draft.manifest.pins[first:] = [replace(pin, marker=marker) for pin in draft.manifest.pins[first:]]
        if len(known) < len(lines):
            _note(call.line, f"`{keyword}`", draft)


def _lines(value: Any) -> list[str]:
    entries = [
        entry for option in options(value) for entry in ([option] if isinstance(option, str) else elements(option))
    ]
    # setuptools flattens one list inside another.
    entries = [inner for entry in entries for inner in (entry if isinstance(entry, list | tuple) else [entry])]
    texts = [text if isinstance(text, str) else UNKNOWN for entry in entries for text in options(entry) if text]
    return [line for text in dict.fromkeys(texts) for part in split("\n", text) if (line := without_comment(part))]


def _note(line: int, what: str, draft: Draft) -> None:
    draft.manifest.notes.append(f"{draft.path}:{line}: only running the file would tell all of {what}")
