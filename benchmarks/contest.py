"""pincheck and its peer on one project. The peer installs the pins with uv, then runs the faster of ty and pyrefly."""

import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.timing import Bench, BenchmarkError, Cost, program, run

PYTHON = "3.11"
"""The lists in `projects/` were resolved for this version."""
COLD, MOVED, WARM, EDITED = "cold", "cold, one pin moved", "warm", "one file edited"


@dataclass(frozen=True)
class Project:
    name: str
    root: Path
    environment: Mapping[str, str]
    requirements: Path
    """What the peer installs."""
    options: Sequence[str] = ()
    move: str = ""
    """A requirement to try in place of one pin."""
    errors: int | None = None
    """How many a right run finds, if that is known."""

    @property
    def cache(self) -> Path:
        return self.root.with_name(f"{self.root.name}-cache")

    @property
    def variables(self) -> dict[str, str]:
        return {**self.environment, "PINCHECK_CACHE_DIR": str(self.cache)}

    def forget(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)


@dataclass(frozen=True)
class Peer:
    install: Cost
    check: Cost

    def rival_of(self, label: str) -> Cost:
        return self.install.then(self.check) if label.startswith(COLD) else self.check


@dataclass(frozen=True)
class Result:
    costs: Mapping[str, Cost]
    peer: Peer
    errors: int

    def speed_up(self, label: str) -> float:
        return self.peer.rival_of(label).seconds / self.costs[label].seconds


def time_peer(bench: Bench, project: Project) -> None:
    uv, folder, downloads = program("uv"), bench.scratch / "peer", bench.scratch / "peer-downloads"
    environment = {**project.environment, "UV_CACHE_DIR": str(downloads), "UV_PYTHON_DOWNLOADS": "never"}

    def find_python(request: str | Path) -> str:
        return run([uv, "python", "find", request], bench.scratch, environment)[1].strip()

    bench.time("uv venv", [uv, "venv", "--python", find_python(PYTHON), folder], bench.scratch, environment)
    python = find_python(folder)
    install = [uv, "pip", "install", "--no-deps", "--python", python, "-r", project.requirements]
    bench.time("uv install", install, bench.scratch, environment)
    for name, options in {
        "ty": ["--python", python, "--output-format", "concise"],
        "pyrefly": ["--python-interpreter-path", python, "--preset", "default", "--output-format", "min-text"],
    }.items():
        bench.time(name, [program(name), "check", *options, "."], project.root, environment, (0, 1))
    shutil.rmtree(folder)
    shutil.rmtree(downloads)


def show_peer(bench: Bench) -> Peer:
    for label in ("uv venv", "uv install", "ty", "pyrefly"):
        bench.show(label)
    check = min(bench.cost("ty"), bench.cost("pyrefly"), key=lambda cost: cost.seconds)
    return Peer(bench.cost("uv venv").then(bench.cost("uv install")), check)


def _check(bench: Bench, label: str, project: Project, *options: str) -> dict[str, Any]:
    command = [program("pincheck"), "check", "--format", "json", *project.options, *options]
    report = json.loads(bench.time(label, command, project.root, project.variables, (0, 1)))
    if not report["coverage"]["checked"]:
        raise BenchmarkError(f"{project.name}, {label}: no use was checked.")
    return {part: report[part] for part in ("findings", "coverage")}


def _time_checks(bench: Bench, project: Project, number: int) -> dict[str, Any]:
    if project.move:
        project.forget()
        _check(bench, MOVED, project, "--only", project.move.partition("=")[0], "--pin", project.move)
    project.forget()
    reports = {label: _check(bench, label, project) for label in (COLD, WARM)}
    edited = max(sorted(project.root.rglob("*.py")), key=lambda path: path.read_bytes().count(b"import "))
    text = edited.read_bytes()
    edited.write_bytes(text + b"\nEDITED = %d\n" % number)
    reports[EDITED] = _check(bench, EDITED, project)
    edited.write_bytes(text)
    for label, report in reports.items():
        if report != reports[COLD]:
            raise BenchmarkError(f"{project.name}, {label}: the findings or coverage differ from the cold run's.")
    return reports[COLD]


def contest(bench: Bench, project: Project) -> Result:
    """Time both sides in turn, and print the rows."""
    for number in bench.rounds():
        time_peer(bench, project)
        report = _time_checks(bench, project, number)
    errors = sum(finding["severity"] == "error" for finding in report["findings"])
    if project.errors not in (None, errors):
        raise BenchmarkError(f"{project.name}: {errors} errors were found, and there are {project.errors}.")
    print(f"{project.name}: {report['coverage']['checked']:,} uses checked, {errors} errors")
    peer = show_peer(bench)
    labels = [label for label in (COLD, MOVED, WARM, EDITED) if project.move or label != MOVED]
    for label in labels:
        bench.show(label, peer.rival_of(label))
    return Result({label: bench.cost(label) for label in labels}, peer, errors)
