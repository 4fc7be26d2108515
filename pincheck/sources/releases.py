"""The releases of a package, and when they came out."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import Struct

from pincheck.model.errors import NoVerdictError

if TYPE_CHECKING:
    from packaging.version import Version

    from pincheck.sources.pages import File


class Release(Struct, frozen=True, array_like=True):
    version: str
    yanked: bool = False
    """Whether every file of it is."""
    requires_python: str = ""
    uploaded: str = ""
    """When its first file came, in ISO 8601 and UTC. Empty if the index does not say."""


def summarise(files: "Iterable[File]", package: str) -> list[Release]:
    from pincheck.sources.filenames import version_of

    groups: dict[Version, list[File]] = {}
    for file in files:
        if version := version_of(file.filename, package):
            groups.setdefault(version, []).append(file)
    return [
        Release(
            str(version),
            all(file.yanked for file in group),
            next((file.requires_python for file in group if file.requires_python), ""),
            min((file.upload_time for file in group if file.upload_time), default=""),
        )
        for version, group in sorted(groups.items())
    ]


def until(listings: list[list[Release]], moment: str, package: str) -> list[Release]:
    """The listings as one, ascending, without what came after the moment. A release with no date counts as later."""
    listings = list(filter(None, listings))
    if moment:
        if not any(release.uploaded for listing in listings for release in listing):
            raise NoVerdictError(f"the index gives no upload times for {package}. Go without --exclude-newer.")
        last = _last_second(moment)
        listings = [[each for each in listing if "" < each.uploaded[:19] <= last] for listing in listings]
    if len(listings) == 1:
        return listings[0]
    from packaging.version import Version

    merged = {Version(release.version): release for listing in reversed(listings) for release in listing}
    return [merged[version] for version in sorted(merged)]


def _last_second(moment: str) -> str:
    """A date alone includes that whole day, in UTC."""
    from datetime import datetime, timezone

    text = f"{moment}T23:59:59" if len(moment) == 10 else re.sub(r"\.\d+", "", moment.upper()).replace("Z", "+00:00")
    try:
        time = datetime.fromisoformat(text)
        return (time.astimezone(timezone.utc) if time.tzinfo else time).isoformat()[:19]
    except (ValueError, OverflowError):
        raise NoVerdictError(f"--exclude-newer {moment!r} is no date. Write it as 2025-01-31.") from None
