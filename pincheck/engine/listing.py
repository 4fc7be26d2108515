"""Every pin of a project, and why any is passed over."""

from pathlib import Path

from pincheck.engine.secrets import without_secrets
from pincheck.engine.workspace import Workspace
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options, Settings
from pincheck.model.report import PinStatus, Report
from pincheck.pins.find import find_build_pins, find_copies


def list_pins(root: Path, settings: Settings, options: Options) -> list[PinStatus]:
    workspace = Workspace(root, settings, options)
    if problems := [problem for part in workspace.parts for problem in part.project.problems]:
        raise NoVerdictError("\n".join(problems))
    declared = [pin for part in workspace.parts for pin in part.project.pins]
    used = [pin for part in workspace.parts for pin in part.pins]
    copies = {copy: pin for pin, copy in find_copies(workspace.tree, used, settings)}
    statuses = []
    for pin in filter(
        workspace.is_chosen, dict.fromkeys([*declared, *find_build_pins(workspace.tree, settings), *copies])
    ):
        if pin in used:
            why = ""
        elif pin in copies:
            why = f"it is a copy of the pin at {copies[pin].span}"
        elif pin in declared:
            why = "it is the project's own code"
        else:
            why = (
                "another pin decides for this package"
                if any(p.package == pin.package for p in used)
                else "the project imports nothing from it"
            )
        statuses.append(PinStatus(pin, passed_over=why))
    return list(without_secrets(Report(pins=tuple(statuses))).pins)
