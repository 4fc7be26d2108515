"""Findings on the pins themselves. A project with only version pins loads no check and asks no server."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pincheck.model.finding import Finding
from pincheck.model.options import Options, Settings
from pincheck.model.pin import Pin
from pincheck.model.tree import Tree
from pincheck.pins.project import Project
from pincheck.settings.names import normalised

if TYPE_CHECKING:
    from pincheck.sources.store import Store


def pin_findings(
    tree: Tree,
    project: Project,
    store: "Store",
    moves: Sequence[tuple[Pin, Pin]],
    options: Options,
    settings: Settings | None = None,
) -> list[Finding]:
    """`project.pins` are as written, with the build pins that matter. `moves` pair an earlier pin with today's."""
    only, extra = set(map(normalised, options.only)), normalised(options.extra)

    def is_chosen(pin: Pin) -> bool:
        return (not only or pin.package in only) and (not extra or not pin.extras or extra in pin.extras)

    pins = [pin for pin in project.pins if is_chosen(pin)]
    findings: list[Finding] = []
    if conflicts := [conflict for conflict in project.conflicts if is_chosen(conflict.declared)]:
        from pincheck.checks import lock_mismatch

        findings += map(lock_mismatch.check, conflicts)
    if any(pin.kind in ("git", "archive") for pin in pins):
        from pincheck.engine.commit_pins import commit_findings

        chosen_moves = [move for move in moves if is_chosen(move[1])]
        findings += commit_findings(tree, project, pins, chosen_moves, store, settings or Settings())
    if options.installed:
        findings += _not_installed(tree, pins, store)
    return list(dict.fromkeys(findings))


def _not_installed(tree: Tree, pins: Sequence[Pin], store: "Store") -> Iterator[Finding]:
    from msgspec.structs import replace

    from pincheck.checks import pin_not_installed
    from pincheck.pins.address import is_hash
    from pincheck.pins.installed import read_environment

    alternatives: dict[str, list[Pin]] = {}
    for pin in pins:
        if pin.kind != "path":
            alternatives.setdefault(pin.package, []).append(pin)
    environment = read_environment(getattr(tree, "root", None), alternatives)
    for package, each in alternatives.items():
        installed = environment.packages.get(package)
        if installed and installed.commit:
            each = [
                replace(pin, revision=store.remote(pin).resolve(pin.revision))
                if pin.kind == "git" and not is_hash(pin.revision)
                else pin
                for pin in each
            ]
        yield from pin_not_installed.check(each, installed, environment.name)
