"""Every pin of a project, and why any is passed over."""

from pathlib import Path

from pincheck.engine.secrets import without_secrets
from pincheck.engine.workspace import Workspace
from pincheck.model.address import redact
from pincheck.model.options import Options, Settings
from pincheck.model.pin import Pin
from pincheck.model.report import PinStatus, Report
from pincheck.pins.find import find_copies


def list_pins(root: Path, settings: Settings, options: Options) -> Report:
    workspace = Workspace(root, settings, options)
    parts = workspace.parts
    declared = [pin for part in parts for pin in part.project.pins]
    used = [pin for part in parts for pin in part.pins]
    copies = {copy: pin for pin, copy in find_copies(workspace.tree, used, settings)}
    unread = {pin: why for part in parts for pin, why in part.choice.unread.items()}
    decided = {pin.package for pin in (*declared, *used)}
    built, passed_over = workspace.builds

    def why(pin: Pin) -> str:
        if pin in unread:
            return f"it cannot be read: {redact(unread[pin])}"
        if pin in used:
            return ""
        if pin in copies:
            return f"it is a copy of the pin at {copies[pin].span}"
        if pin in declared:
            return "it is the project's own code"
        return "another pin decides for this package" if pin.package in decided else "no import needs it"

    rows: dict[object, PinStatus] = {}
    for pin in filter(workspace.is_chosen, (*used, *declared, *built, *copies)):
        rows.setdefault((pin.identity, pin.span, pin.extras, pin.marker), PinStatus(pin, passed_over=why(pin)))
    problems = dict.fromkeys(problem for part in parts for problem in part.problems)
    notes = (*(note for part in parts for note in part.project.notes), *(p for p in passed_over if p not in problems))
    return without_secrets(
        Report(pins=tuple(rows.values()), notes=tuple(dict.fromkeys(notes)), problems=tuple(problems))
    )
