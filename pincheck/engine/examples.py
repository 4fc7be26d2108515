"""Runs the passing and the failing example of each rule."""

from collections.abc import Iterator

from pincheck.api.provider import Provider
from pincheck.checks._breaches import breaches
from pincheck.checks._evidence import objection_to
from pincheck.engine.known import declared_provider, known_at
from pincheck.engine.lineup import Lineup
from pincheck.engine.shelf import Opened, Revision
from pincheck.engine.workers import room
from pincheck.engine.workspace import Workspace
from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.model.rule import RuleStatus
from pincheck.pins.requirement import parse_requirement
from pincheck.rules.schema import Rule, RuleFile, each
from pincheck.rules.symbols import Listed
from pincheck.settings.names import normalised
from pincheck.sources.memory import MemoryTree
from pincheck.uses.sites import Site
from pincheck.uses.survey import survey
from pincheck.uses.use import Invocation, Store

_PATH = "example.py"


def list_rules(workspace: Workspace, *, tested: bool) -> Iterator[RuleStatus]:
    book = workspace.shelf.rules
    for name in book.texts:
        file = book.file(name)
        for rule in file.rule:
            faults = tuple(_faults(workspace, name, file, rule)) if tested else None
            message = " ".join(rule.message.split())
            yield RuleStatus(name, rule.id, each(file.package), rule.severity, message, rule.source, faults)


def _faults(workspace: Workspace, name: str, file: RuleFile, rule: Rule) -> Iterator[str]:
    try:
        pin = _pin(workspace, name, file, rule)
    except NoVerdictError as error:
        raise NoVerdictError(f"{name}: the examples of `{rule.id}` cannot run: {error}") from None
    for title, text in (("passing", rule.example.passing), ("failing", rule.example.failing)):
        with room():
            fault = _fault(workspace, pin, rule, text, should_fail=title == "failing")
        if fault:
            yield f"the {title} example {fault}"


def _pin(workspace: Workspace, name: str, file: RuleFile, rule: Rule) -> Pin:
    """The revision that the examples are written for, opened on the shelf."""
    at, shelf = rule.example.at, workspace.shelf
    packages = [normalised(package) for package in each(file.package)]
    symbols = known.symbols if at and (known := known_at(file, at)) else None if at else file.sample
    if symbols:
        pin = Pin(packages[0], "path", f"{name} {at}")
        shelf.asked[Revision(pin)] = Opened(declared_provider(pin.package, Listed(symbols), pin.revision), at, "rules")
        return pin
    own = (pin for part in workspace.parts for pin in part.project.pins if pin.package in packages)
    found = parse_requirement(at) if at else next(own, None)
    if found is None:
        raise NoVerdictError(f"the project has no pin of {packages[0]}. Give `example.at`, or a `[sample]` table.")
    shelf.open(Revision(found))
    return found


def _fault(workspace: Workspace, pin: Pin, rule: Rule, text: str, *, should_fail: bool) -> str:
    project = Provider("", MemoryTree({_PATH: text}), {}, is_project=True)
    session = Lineup(workspace.shelf, project, {pin.package: Revision(pin)}).session
    scope = session.module(session.world.of_file(_PATH)).source
    if scope is None or scope.file.outline.error is not None:
        return "has a syntax error"
    lines, is_used = [], False
    for statement in scope.block:
        uses = survey(scope, statement).values()
        for objection in filter(None, map(objection_to, uses)):
            return f"does not fit the API: {objection.finding().message}"
        sites = [Site(use) for use in uses if isinstance(use, Invocation | Store)]
        lines += [finding.span.line for site in sites for finding in breaches(site, rule, sites)]
        is_used |= bool(sites)
    if not is_used:
        return f"makes no call into {pin.package}"
    if should_fail:
        return "" if lines else "does not break the rule"
    return f"breaks the rule at its line {lines[0]}" if lines else ""
