"""lock-mismatch: a lock is out of step with its manifest.

The lock holds a revision that the manifest does not allow (an error), or lacks a package that the manifest requires
(a warning). What gets installed then depends on which of the two is used. pincheck passes over that entry of the lock,
and checks the manifest's pin. Write the lock again with the tool that made it.
"""

import posixpath

from pincheck.checks._pins import on_pin, written
from pincheck.model.finding import Finding
from pincheck.pins.address import repository_of
from pincheck.pins.project import Conflict

CODE = "lock-mismatch"

_COMMANDS = {
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "pdm.lock": "pdm lock",
    "pixi.lock": "pixi lock",
    "Pipfile.lock": "pipenv lock",
}


def check(conflict: Conflict) -> Finding:
    declared, locked = conflict.declared, conflict.locked
    command = _COMMANDS.get(posixpath.basename(conflict.lock))
    fix = f"write the lock again ({command})" if command else "write the lock again"
    if locked is None:
        return on_pin(CODE, "warning", declared, f"{conflict.lock} lacks {declared.package}", fix=fix)
    held = locked.label
    if repository_of(locked) not in ("", repository_of(declared)):
        held += f" of {repository_of(locked)}"
    elif locked.requested:
        held += f" (from {locked.requested})" * (not locked.revision.startswith(locked.requested))
    message = f"{conflict.lock} holds {declared.package} {held}, but the manifest asks for {declared.label}"
    return on_pin(CODE, "error", declared, message, locked=written(locked), fix=fix)
