"""Tells the ledger which of the project's modules were looked for, so that a new file spoils only those answers."""

from collections.abc import Collection

from pincheck.api.world import Location, World
from pincheck.flow.bits import import_bits, name_bits
from pincheck.flow.memo import LEDGER
from pincheck.pins.layout import upwards

_SOUGHT = "/"
"""Stands for a path in the ledger, where what was read is whether a module of some name exists."""
_SHAPE_THEIR_FOLDER = ("__init__.py", "conftest.py")


class WatchedWorld(World):
    def child(self, parent: Location, name: str) -> Location | None:
        if any(provider.is_project for provider, _ in parent.folders):
            LEDGER.note(_SOUGHT, name)
        return super().child(parent, name)

    def beside(self, path: str, name: str) -> Location | None:
        LEDGER.note(_SOUGHT, name)
        return super().beside(path, name)


def spoiled_by(before: Collection[str], after: Collection[str]) -> list[int] | None:
    """The ledger's bits for the modules that came or went. None if that can have changed any answer."""
    moved = set(before) ^ set(after)
    lasting = _folders(before) & _folders(after) if moved else set()
    if any(name in _SHAPE_THEIR_FOLDER and at in lasting for at, _, name in (p.rpartition("/") for p in moved)):
        return None
    names = {path.rpartition("/")[2].removesuffix(".py") for path in moved | (_folders(moved) - lasting)}
    return [bits for name in names for bits in (name_bits(_SOUGHT, name), import_bits(name))]


def _folders(paths: Collection[str]) -> set[str]:
    return {above for folder in {path.rpartition("/")[0] for path in paths} for above in upwards(folder)}
