"""How much input pincheck takes. Each limit is well above what real projects bring."""

from pincheck.model.errors import NoVerdictError

MIB = 1 << 20

FILE_SIZE = 32 * MIB
"""A file that is read from a folder or a commit."""
MEMBER_SIZE = 32 * MIB
"""An archive member that is read, once unpacked."""
MEMBER_COUNT = 500_000
"""The files in an archive or a commit."""
NESTING_DEPTH = 200
"""Levels of folders, included files or syntax."""
PAGE_SIZE = 64 * MIB
"""An index page, or a zip's table of contents."""
DOWNLOAD_SIZE = 8192 * MIB
"""An archive that has to be downloaded whole. It goes to disk, not to memory."""
UNPACKED_SIZE = 4096 * MIB
"""All members of a tar archive together."""

REQUEST_SECONDS = 30
"""Silence from a server."""
DOWNLOAD_SECONDS = 1800
GIT_SECONDS = 600
RETRIES = 4
GIT_RETRIES = 2
RETRY_AFTER_SECONDS = 20
LISTING_SECONDS = 600
"""How long an index listing or a branch head is believed."""

RARE_COLLECTIONS = 100_000, 1_000, 1_000
"""Thresholds for the collector of cycles."""


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        raise NoVerdictError(
            f"{what} is past the size limit of {limit // MIB} MiB. "
            "Exclude it if it is the project's, or else check the other packages with --only."
        )


def check_count(what: str, count: int) -> None:
    if count > MEMBER_COUNT:
        raise NoVerdictError(
            f"{what} is past the limit of {MEMBER_COUNT:,} files. Check the other packages with --only."
        )


def check_depth(what: str, depth: int) -> None:
    if depth > NESTING_DEPTH:
        raise NoVerdictError(f"{what} is past the nesting limit of {NESTING_DEPTH} levels. Flatten or exclude it.")
