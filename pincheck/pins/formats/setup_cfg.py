"""setuptools' `setup.cfg`."""

import configparser
import re

from pincheck.pins.data import FormatError
from pincheck.pins.formats.requirements import without_comment
from pincheck.pins.located import Document, cut, join, split, strip
from pincheck.pins.manifest import Draft


def parse(document: Document, draft: Draft) -> None:
    if not re.search(r"(?m)^\s*\[(?:options|metadata)", document.text):
        return
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(re.sub(r"\r\n?", "\n", document.text))
    except configparser.Error as error:
        line = getattr(error, "lineno", None) or getattr(error, "errors", [(1, "")])[0][0]
        raise FormatError(line, "this is not a valid setup.cfg line; correct it") from None
    if parser.has_option("metadata", "name"):
        draft.name(parser["metadata"]["name"])
    for section in ("options", "options.extras_require"):
        for key, value in parser[section].items() if section in parser else ():
            if section != "options":
                _read(_located(document, section, key, value), (key,), draft)
            elif key.replace("-", "_") in ("install_requires", "tests_require"):
                _read(_located(document, section, key, value), ("test",) if key[0] == "t" else (), draft)


def _read(value: str, extras: tuple[str, ...], draft: Draft) -> None:
    if value.strip().startswith("file:"):
        for path in split(",", cut(strip(value), len("file:"))):
            draft.include(strip(path), extras)
        return
    # On one line, semicolons part requirements, unless a marker follows.
    for line in split(r"\n" if "\n" in value else r";(?![^;]*[\"'])", value):
        line = without_comment(line)
        # `%(name)s` repeats another key, which is read where it stands.
        if other := re.fullmatch(r"%\((.+)\)s", line):
            draft.manifest.implied += [(extra, other[1]) for extra in extras]
        elif line:
            draft.require(line, extras)


def _located(document: Document, section: str, key: str, value: str) -> str:
    """configparser gives no positions, so each line of a value is looked up after its key, past comments."""
    text = document.text
    heading = re.compile(rf"(?im)^[ \t]*{re.escape(key)}[ \t]*[=:]").search(text, max(text.find(f"[{section}]"), 0))
    position = heading.end() if heading else 0
    lines = []
    for line in value.split("\n"):
        found = text.find(line, position)
        while found >= 0 and text[max(text.rfind("\n", 0, found) + 1, position) : found].strip():
            found = text.find(line, found + 1)
        lines += [document.slice(found, found + len(line)) if found >= 0 else line, "\n"]
        position = found + len(line) if found >= 0 else position
    return join(lines[:-1])
