"""Documents, and any other text that may spell out a repository with its revision."""

import re
from contextlib import suppress

from pincheck.pins.address import PinError, address_pin, repository_of
from pincheck.pins.located import Document, cut, group, join, strip
from pincheck.pins.manifest import Draft

_ADDRESS = r"""(?:git\+\w+://|https?://)[^\s"'`<>()\[\]{}|\\,;]+"""


def parse(document: Document, draft: Draft) -> None:
    for match in re.finditer(_ADDRESS, document.slice()):
        address = group(match)
        address = cut(address, 0, len(address.rstrip(".:!?*_")))
        is_whole = document.text[match.end() : match.end() + 1] not in ("{", "(", "<") and "$" not in address
        with suppress(PinError):
            if is_whole and repository_of(pin := address_pin("", address)) and pin.revision:
                draft.add(pin)
    if "git clone" in document.text:
        _read_commands(document, draft)
    draft.manifest.pins = list({pin.span: pin for pin in draft.manifest.pins}.values())


def _read_commands(document: Document, draft: Draft) -> None:
    """Instructions to clone and check out, which may be spread over several code blocks."""
    from pincheck.pins.script import Script

    script = Script(draft)
    for line in document.lines():
        if command := re.match(r"\s*(?:[$>%!] ?)?((?:git|cd|pushd|popd|export) .*|\w+=\S+\s*$)", line):
            script.run(join([strip(group(command, 1), "\\& "), "\n"]))
