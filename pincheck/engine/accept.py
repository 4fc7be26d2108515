"""Records that today's callers are right for today's pin."""

from pathlib import Path

from pincheck.engine.workspace import Workspace
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options, Settings
from pincheck.settings import record_accepted


def accept(root: Path, settings: Settings, package: str) -> str:
    pins = Workspace(root, settings, Options()).pins_of(package)
    revisions = list(dict.fromkeys(pin.revision or redact(pin.url) for pin in pins))
    if not all(revisions):
        raise NoVerdictError(f"{package} has no revision to accept. Pin it to a version, a range or a commit.")
    record_accepted(root, pins[0].package, " ".join(revisions))
    return " ".join(revisions)
