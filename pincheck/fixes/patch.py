"""Changes to files as a patch that `git apply` takes."""

import io
from collections.abc import Mapping
from difflib import diff_bytes, unified_diff

from pincheck.model.tree import Tree


def patch_of(tree: Tree, files: Mapping[str, bytes], folder: str) -> bytes:
    """`folder` is the place of the tree in its repository, since git reads a patch from the top."""
    lines: list[bytes] = []
    for path, data in sorted(files.items()):
        old, new = (io.BytesIO(each).readlines() for each in (tree.read(path), data))
        lines += diff_bytes(unified_diff, old, new, _name(f"a/{folder}{path}"), _name(f"b/{folder}{path}"))
    return b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)


def _name(path: str) -> bytes:
    """Quoted as git does it, so that a name cannot start a line."""
    data = path.encode(errors="surrogateescape")
    if path.isprintable() and '"' not in path and "\\" not in path:
        return data + b"\t" * (" " in path)
    return b'"%b"' % b"".join(b"%c" % byte if chr(byte).isalnum() and byte < 128 else b"\\%03o" % byte for byte in data)
