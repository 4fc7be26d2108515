"""The working files that git knows of."""

from pathlib import Path

from pincheck.git import command
from pincheck.git.objects import SUBMODULE


def working_files(folder: Path) -> tuple[list[str], list[str], dict[str, str]]:
    """Below the folder: the tracked paths, the untracked ones that are not ignored, and each submodule's commit."""
    tracked, untracked, submodules = [], [], {}
    listing = command.run(folder, "ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
    for row in listing.split("\0")[:-1]:
        if row.startswith("? "):
            untracked.append(row[2:])
            continue
        fields, _, path = row.partition("\t")
        if fields.startswith(SUBMODULE, 2):
            submodules[path] = fields.split()[2]
        else:
            tracked.append(path)
    return tracked, untracked, submodules
