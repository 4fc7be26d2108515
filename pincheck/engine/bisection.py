"""Finds the last revision of a package that the code fits, by the gate's own verdict at each that it tries."""

from functools import partial
from itertools import pairwise

from pincheck.engine.bench import Bench
from pincheck.engine.course import Course, chosen_pin
from pincheck.engine.reach import files_in_use
from pincheck.engine.run import Progress
from pincheck.engine.search import turn
from pincheck.model.bisection import Bisection, Probe, State
from pincheck.model.errors import NoVerdictError
from pincheck.model.finding import Finding
from pincheck.model.pin import short_revision
from pincheck.model.report import Report

_MOST_PREFETCHED = 32
_SAMPLES = 10
"""Spread over the way, since a break may be taken back."""
_AFTER_A_BREAK = 3
"""A revert tends to come soon."""


def bisect(bench: Bench, package: str, to: str, extra: str, progress: Progress) -> Bisection:
    course = Course(bench.workspace, chosen_pin(bench.workspace, package, extra)[0])
    start, known = _start(bench, course)
    end = course.resolve(to or course.newest())
    if course.is_before(end, start):
        raise NoVerdictError(f"{short_revision(end)} comes before {short_revision(start)}. Give --to a later revision.")
    progress(f"listing the revisions of {course.pin.package}")
    files = files_in_use(bench.workspace, course.at(start)) if course.is_git else set()
    subjects, likely = course.between(start, end, files)
    revisions = list(subjects)
    probes = {0: Probe(0, start, "", "fits")}

    def state(place: int) -> State:
        if place not in probes:
            revision = revisions[place]
            progress(f"checking at {short_revision(revision)}")
            report = bench.report({}, course.at(revision))
            found = tuple(_beyond(_breaks(report), known))
            verdict: State = "breaks" if found else "no verdict" if report.problems else "fits"
            probes[place] = Probe(place, revision, subjects[revision], verdict, found, "".join(report.problems[:1]))
        return probes[place].state

    def differs(one: int, other: int) -> bool:
        return state(one) != state(other)

    def result() -> Bisection:
        ordered = tuple(probes[place] for place in sorted(probes))
        return Bisection(course.pin.package, "commit" if course.is_git else "release", ordered, len(set(likely) - {0}))

    wanted = [*likely[:: -(-len(likely) // _SAMPLES) or 1], len(revisions) - 1]
    while wanted := [place for place in wanted if place not in probes]:
        course.prefetch([revisions[place] for place in wanted], files)
        for place in wanted:
            state(place)
        while gap := next(((a, b) for a, b in pairwise(sorted(probes)) if b - a > 1 and state(a) != state(b)), None):
            if len(inside := [place for place in likely if gap[0] < place <= gap[1]]) <= _MOST_PREFETCHED:
                course.prefetch([revisions[place - back] for place in inside for back in (0, 1)], files)
            turn(*gap, likely, partial(differs, gap[0]))
        bad = result().first_bad
        wanted = [place for place in likely if bad and place > bad.place][:_AFTER_A_BREAK]
    found = result()
    if found.first_bad is None and found.probes[-1].problem:
        raise NoVerdictError(found.probes[-1].problem)
    return found


def _start(bench: Bench, course: Course) -> tuple[str, list[Finding]]:
    """Today's pin, or an earlier one if a move has already broken the code. With the errors that no move causes."""
    report = bench.report({})
    if report.problems:
        raise NoVerdictError(report.problems[0])
    known = _breaks(report)
    earlier = next((status.earlier for status in report.pins if status.pin.identity == course.pin.identity), ())
    is_broken = course.pin.kind != "range" and any(finding.package == course.pin.package for finding in known)
    for revision in earlier if is_broken else ():
        then = bench.report({}, course.at(revision))
        if not then.problems and len(found := _breaks(then)) < len(known) and not _beyond(found, known):
            return course.resolve(revision), found
    return course.start, known


def _breaks(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if report.fails(finding)]


def _beyond(findings: list[Finding], known: list[Finding]) -> list[Finding]:
    old = {(finding.span, finding.code) for finding in known}
    return [finding for finding in findings if (finding.span, finding.code) not in old]
