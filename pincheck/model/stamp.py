"""What the file system says of a file, as a stand-in for its content."""

import os

_COARSEST_CLOCK_NS = 2 * 10**9


def stamp(status: os.stat_result) -> str:
    """The change time gives away a rewrite that keeps the size and the modification time: no program can set it."""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size} {status.st_ino} {status.st_dev}"


def is_settled(stamp: str, listed_ns: int) -> bool:
    """A second write within one tick of the clock would leave the same stamp. Windows has no change time."""
    return os.name == "posix" and bool(stamp) and int(stamp.partition(" ")[0]) < listed_ns - _COARSEST_CLOCK_NS
