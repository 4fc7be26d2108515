"""What a pin's patches change, which its upstream source therefore does not show."""

import re

from pincheck.model.pin import Pin
from pincheck.model.text import decode
from pincheck.model.tree import Tree


def patched_files(tree: Tree, pin: Pin) -> frozenset[str] | None:
    """Paths in the dependency's repository. None if a patch is not in the project, so that any file may differ."""
    if not all(path in tree.paths() for path in pin.patches):
        return None
    header = r'(?m)^(?:(?:---|\+\+\+) "?(?:[ab]/)?|rename (?:from|to) )([^\t\r\n"]+)'
    names = {name.strip() for path in pin.patches for name in re.findall(header, decode(tree.read(path)))}
    return frozenset(names - {"/dev/null"})
