"""What a release file's name says, and which file of a release is best to read."""

import re
from functools import lru_cache

from packaging.version import InvalidVersion, Version

from pincheck.sources.kinds import ARCHIVES

_SEPARATOR = re.compile(r"[-_.]+")
_SDIST = "|".join(re.escape(suffix) for suffix in ARCHIVES if suffix != ".whl")
_REST = re.compile(rf"([^-]+)(?:-[^-]+){{3,4}}\.whl|(.+?)(?:{_SDIST})")


def version_of(filename: str, package: str) -> Version | None:
    """None unless this is a wheel or an sdist of the package."""
    words = _SEPARATOR.split(package.lower())
    *name, rest = _SEPARATOR.split(filename.lower(), len(words))
    found = _REST.fullmatch(rest) if name == words and filename.lower().endswith(f"-{rest}") else None
    return parse_version(found[1] or found[2]) if found else None


@lru_cache(maxsize=8192)
def parse_version(text: str) -> Version | None:
    try:
        return Version(text.replace("_", "-"))
    except (InvalidVersion, ValueError):
        return None


def preference(filename: str, python: str) -> tuple[object, ...]:
    """Lower is better. Only text is read, so any wheel will do, but some fit the project better."""
    if not filename.endswith(".whl"):
        return 1, not filename.endswith(".tar.gz"), filename
    interpreters, abi, platform = f"--{filename[:-4]}".split("-")[-3:]
    wanted = python.replace(".", "")
    fits = abi == "abi3" or not {"py3", f"py{wanted}", f"cp{wanted}"}.isdisjoint(interpreters.split("."))
    minor = max((int(each or 0) for each in re.findall(r"[cp][py]3(\d{0,3})", interpreters)), default=-1)
    return (
        0,
        not (fits and platform == "any"),
        not (fits and "linux" in platform),
        minor < 0,
        not fits,
        "linux" not in platform,
        "manylinux" not in platform or "x86_64" not in platform,
        abi.endswith("t"),
        -minor,
        filename,
    )
