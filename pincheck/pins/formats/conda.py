"""The `pip:` section of conda's `environment.yml`."""

from pincheck.pins.data import items, load_yaml, strings, table
from pincheck.pins.formats.requirements import read_lines
from pincheck.pins.located import Document, cut, join
from pincheck.pins.manifest import Draft


def parse(document: Document, draft: Draft) -> None:
    # Other tools use the same file names, often for templates that are not YAML yet.
    if "pip" not in document.text or "dependencies" not in document.text:
        return
    for entry in items(load_yaml(document).get("dependencies")):
        lines = strings(table(entry).get("pip"))
        read_lines([_without_file_scheme(line) for line in lines if line], draft)


def _without_file_scheme(line: str) -> str:
    """conda's documentation long advised `-r file:requirements.txt`."""
    return join(["-r ", cut(line, 8)]) if line.startswith("-r file:") else line
