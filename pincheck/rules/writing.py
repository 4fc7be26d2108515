"""Writes a snapshot, one name to a line, so that a diff shows what moved."""

import msgspec
import tomlkit

from pincheck.rules.schema import RuleFile

_HEADING = "# Written by `pincheck snapshot`. Run that again in place of editing or merging this file.\n"


def write_rules(file: RuleFile) -> bytes:
    content = msgspec.to_builtins(file)
    for known in content.get("known", ()):
        for key in known.keys() & {"absent", "keywords"}:
            known[key] = tomlkit.item(known[key]).multiline(True)
    return (_HEADING + tomlkit.dumps(content)).encode()
