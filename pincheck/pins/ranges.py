"""The releases at which a range is checked."""

from collections.abc import Iterable, Sequence
from functools import cache

from msgspec.structs import replace
from packaging.specifiers import InvalidSpecifier, SpecifierSet

from pincheck.model.errors import NoVerdictError
from pincheck.model.pin import Pin
from pincheck.sources.releases import Release

_FLOORS = (">", "~=", "==")


def ends(pin: Pin, releases: Sequence[Release], python: str) -> list[Pin]:
    """Exact pins for the range's floor, if it has one, and then for the newest release that it allows.

    `releases` ascend. A release counts if it is not yanked and runs on `python` or on any later Python.
    """
    specifier = SpecifierSet(pin.revision)
    # As with pip, a pre-release counts only if the range names one, or if nothing else fits.
    for prereleases in (bool(specifier.prereleases), True):
        if newest := _first(reversed(releases), specifier, python, prereleases):
            floor = _first(releases, specifier, python, prereleases) if has_floor(pin) else newest
            return [replace(pin, kind="version", revision=version) for version in dict.fromkeys([floor, newest])]
    place = f" ({pin.span})" if pin.span else ""
    raise NoVerdictError(
        f"{pin.package} {pin.label}{place}: no release that is not yanked fits it on Python {python} or later. "
        "Correct the range, or give --index-url."
    )


def fitting(specifier: str, releases: Sequence[Release], python: str) -> list[str]:
    """Every version that counts, as for `ends`, and that the specifier allows."""
    allowed = SpecifierSet(specifier)
    return [each.version for each in releases if _first([each], allowed, python, bool(allowed.prereleases))]


def has_floor(pin: Pin) -> bool:
    """`>=0` is only a way to write that any release will do."""
    return any(clause.startswith(_FLOORS) and clause.strip(">=0.") != "" for clause in pin.revision.split(","))


def _first(releases: Iterable[Release], specifier: SpecifierSet, python: str, prereleases: bool) -> str:
    for release in releases:
        usable = not release.yanked and specifier.contains(release.version, prereleases=prereleases)
        if usable and _runs_from(python, release.requires_python):
            return release.version
    return ""


@cache
def _runs_from(python: str, requires_python: str) -> bool:
    try:
        return not SpecifierSet(f"{requires_python},>={python}").is_unsatisfiable()
    except InvalidSpecifier:  # pip passes over a value that it cannot read.
        return True
