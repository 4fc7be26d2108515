"""The working files that git knows of."""

from pathlib import Path
from typing import NamedTuple

from pincheck.git import command
from pincheck.git.objects import SUBMODULE


class WorkingFiles(NamedTuple):
    tracked: list[str]
    untracked: list[str]
    """Without the ignored ones."""
    doubtful: set[str]
    """Tracked paths that may be no plain file on disk: links, deleted files and those outside a sparse checkout."""
    submodules: dict[str, str]


def working_files(folder: Path) -> WorkingFiles:
    files = WorkingFiles([], [], set(), {})
    listing = command.run(folder, "ls-files", "-z", "-t", "--stage", "--deleted", "--others", "--exclude-standard")
    for row in listing.split("\0")[:-1]:
        if row.startswith("? "):
            files.untracked.append(row[2:])
            continue
        fields, _, path = row.partition("\t")
        if fields.startswith(SUBMODULE, 2):
            files.submodules[path] = fields.split()[2]
            continue
        files.tracked.append(path)
        if not fields.startswith("H 100"):
            files.doubtful.add(path)
    return files
