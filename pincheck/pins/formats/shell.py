"""Shell scripts, and container recipes that are mostly shell."""

from pincheck.pins.located import Document
from pincheck.pins.manifest import Draft
from pincheck.pins.script import Script


def parse(document: Document, draft: Draft) -> None:
    Script(draft).run(document.slice())
