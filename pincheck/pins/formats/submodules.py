"""`.gitmodules`. It gives each submodule's address and folder; the commit is in the git tree."""

import posixpath
import re

from msgspec.structs import replace

from pincheck.pins.address import git_pin
from pincheck.pins.located import Document, group, split
from pincheck.pins.manifest import Draft


def parse(document: Document, draft: Draft) -> None:
    for section in split(r"(?m)(?:^|\r)[ \t]*\[", document.slice()):
        found = re.finditer(r'(?im)(?:^|\r)[ \t]*(path|url)[ \t]*=[ \t]*(?:"([^"\r\n]*)"|([^\r\n#;]*[^\s#;]))', section)
        keys = {entry[1].lower(): group(entry, 2) or group(entry, 3) for entry in found}
        if len(keys) == 2:
            with draft.reading(keys["url"]):
                folder = posixpath.normpath(posixpath.join(draft.folder, keys["path"]))
                draft.add(replace(git_pin("", keys["url"], ""), files=(draft.path, str(folder))))
