"""Benchmarks on released packages. They download from the index that uv and pip are set up to use."""

import json
import os
import re
import shutil
import statistics
from dataclasses import replace
from pathlib import Path

from benchmarks.contest import COLD, EDITED, MOVED, PYTHON, WARM, Project, contest
from benchmarks.timing import Bench, BenchmarkError, program, run
from examples.demo import commit

LISTS = Path(__file__).parent / "projects"
SMALLEST = LISTS / "mkdocs.txt"
_LEAST_SPEED_UP = {COLD: 1, MOVED: 2, WARM: 5, EDITED: 4}


def unpack(bench: Bench, pins: Path) -> Project:
    """The release that the list names, as a repository of one commit with the list as its requirements."""
    text = pins.read_text(encoding="utf-8")
    fields = dict(re.findall(r"^# (\w+): (.*)$", text, re.MULTILINE))
    if "project" not in fields:
        raise BenchmarkError(f"{pins} has no line `# project: NAME==VERSION`.")
    root = bench.scratch / pins.stem
    install = [program("uv"), "pip", "install", "--no-deps", "--link-mode", "copy", "--python-version", PYTHON]
    run([*install, "--target", root, fields["project"]], bench.scratch, os.environ)
    for installed in (*root.glob("*.dist-info"), *root.glob("bin")):
        shutil.rmtree(installed)
    (root / "requirements.txt").write_text(text, encoding="utf-8")
    (root / ".python-version").write_text(f"{PYTHON}\n")
    commit(root, "Release")
    return Project(fields["project"], root, os.environ, root / "requirements.txt", move=fields.get("move", ""))


def _lists(bench: Bench, folder: Path = LISTS) -> list[Path]:
    return list(bench.lists) or bench.size(sorted(folder.glob("*.txt")), [SMALLEST])


def projects(bench: Bench) -> None:
    """Released projects: cold, cold with one pin moved, warm, and with one file edited."""
    results = [contest(bench, unpack(bench, pins)) for pins in _lists(bench)]
    print("geometric means")
    for label, least in _LEAST_SPEED_UP.items():
        if speed_ups := [result.speed_up(label) for result in results if label in result.costs]:
            bench.at_least(f"{label}, times the peer's speed", statistics.geometric_mean(speed_ups), least)


def large(bench: Bench) -> None:
    """A project that pins torch: time, memory and bytes downloaded. The peer downloads about 3 GB a round."""
    for pins in _lists(bench, LISTS / "large"):
        result = contest(bench, unpack(bench, pins))
        ours, theirs = result.costs[COLD].received_bytes, result.peer.install.received_bytes
        print(f"  received: {ours / 1e6:,.1f} MB cold, and {theirs / 1e6:,.1f} MB by uv")
        bench.at_least("cold, times the peer's speed", result.speed_up(COLD), 3)
        bench.at_most("cold, percent of uv's bytes", 100 * ours / theirs, 5)
        bench.at_most("cold, MB of memory", result.costs[COLD].peak_bytes / 1e6, 500)


def deep(bench: Bench) -> None:
    """`--deep` on the released projects. The peer reports nothing inside dependencies, so it does less."""
    for pins in _lists(bench):
        result = contest(bench, replace(unpack(bench, pins), options=["--deep"], move=""))
        bench.at_most("cold, seconds", result.costs[COLD].seconds, 30)
        bench.at_most("warm, seconds", result.costs[WARM].seconds, 1)
        bench.at_most("errors in released code", result.errors, 0)


def update(bench: Bench) -> None:
    """A released project whose pins are all resolved again, 17 months later."""
    later = LISTS / "updated" / bench.size("jupyter-server.txt", SMALLEST.name)
    project = unpack(bench, LISTS / later.name)
    before, after = (
        dict(re.findall(r"^([\w.-]+)==(.*)$", path.read_text(), re.MULTILINE)) for path in (project.requirements, later)
    )
    moved = sum(before.get(package, version) != version for package, version in after.items())
    shutil.copyfile(later, project.requirements)
    commit(project.root, "Update the pins")
    contest(bench, replace(project, name=f"{project.name}, {moved} of {len(after)} pins moved", move=""))


def compiled(bench: Bench) -> None:
    """`api` on the sdist of a large compiled package. The peer cannot read bindings."""
    requirement, first, other, module = bench.size(
        ("gemmi==0.7.3", "gemmi.Structure", "gemmi.Mtz.reindex", "gemmi"),
        ("mmh3==5.3.2", "mmh3.hash", "mmh3.hash128", "mmh3"),
    )
    asked = {
        "cold, one name": first,
        "source cached, another name": other,
        "source cached, the whole module": module,
        "the whole module again": module,
    }
    for number in bench.rounds():
        environment = {**os.environ, "PINCHECK_CACHE_DIR": str(bench.scratch / f"cache-{number}")}
        for label, symbol in asked.items():
            command = [program("pincheck"), "api", "--no-binary", "--format", "json", requirement, symbol]
            symbols = json.loads(bench.time(label, command, bench.scratch, environment))["symbols"]
            if not any(each.get("signatures") for each in symbols.values()):
                raise BenchmarkError(f"`api` gave no signature for {symbol}.")
    print(f"{requirement}: {len(symbols):,} symbols")
    for label in asked:
        bench.show(label)
    slowest = max(bench.cost(label).seconds for label in asked if not label.startswith(COLD))
    bench.at_most("slowest with the source cached, seconds", slowest, 2)
