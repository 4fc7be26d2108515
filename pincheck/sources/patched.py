"""A dependency as its pin's patches leave it."""

from collections.abc import Mapping
from contextlib import suppress

import msgspec

from pincheck import cache
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.sources.kinds import SOURCE
from pincheck.sources.memory import MemoryTree


def read_patches(pin: Pin, project: Tree) -> dict[str, bytes]:
    if missing := [path for path in pin.patches if path not in project.paths()]:
        raise NoVerdictError(f"its patch {missing[0]} is not in the project, so any file may differ. Add the patch.")
    return {path: project.read(path) for path in pin.patches}


def patched(tree: Tree, patches: Mapping[str, bytes], prefix: str) -> Tree:
    """The patches name files from the top of the repository, and the tree is rooted at `prefix`."""
    if not patches:
        return tree
    key = " ".join([str(tree.key), *map(cache.digest, patches.values())])
    if tree.key and (known := cache.load("patched", key)):
        return MemoryTree(msgspec.msgpack.decode(known, type=dict[str, bytes | None]), tree)
    from pincheck.git.patches import apply

    files = apply(patches, tree, prefix and f"{prefix}/", SOURCE)
    if tree.key:
        with suppress(UnicodeError):  # A name in a commit may be any bytes.
            cache.store("patched", key, msgspec.msgpack.encode(files))
    return MemoryTree(files, tree)
