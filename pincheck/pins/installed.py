"""What an environment holds, by its metadata. Nothing in it is imported or run."""

import os
import sys
from collections.abc import Collection
from importlib.metadata import Distribution, distributions
from pathlib import Path

import msgspec
from msgspec import Struct

from pincheck.model.errors import NoVerdictError

_SITES = ("lib*/python*/site-packages", "lib/pypy*/site-packages", "Lib/site-packages")


class Installed(Struct, frozen=True):
    version: str
    url: str = ""
    """Where it came from, unless that was an index."""
    commit: str = ""
    requested: str = ""
    """The branch or tag that gave `commit`."""


class Environment(Struct, frozen=True):
    name: str
    packages: dict[str, Installed]


class _Checkout(Struct):
    commit_id: str = ""
    requested_revision: str | None = None


class _DirectUrl(Struct):
    url: str = ""
    vcs_info: _Checkout = msgspec.field(default_factory=_Checkout)


def read_environment(root: Path | None, packages: Collection[str]) -> Environment:
    """These packages in the active environment, else in the project's `.venv`, else in pincheck's own."""
    name, folders = _locate(root)
    found = {package: next(iter(distributions(name=package, path=folders)), None) for package in packages}
    return Environment(name, {package: _read(package, each) for package, each in found.items() if each})


def _locate(root: Path | None) -> tuple[str, list[str]]:
    # conda's base environment is active in every shell, so it says less than the project's own.
    prefixes = {
        "$VIRTUAL_ENV": os.environ.get("VIRTUAL_ENV"),
        ".venv": str(root / ".venv") if root and (root / ".venv").is_dir() else None,
        "$CONDA_PREFIX": os.environ.get("CONDA_PREFIX"),
    }
    for name, prefix in prefixes.items():
        if not prefix:
            continue
        if folders := [str(folder) for pattern in _SITES for folder in sorted(Path(prefix).glob(pattern))]:
            return name, folders + _inherited(Path(prefix))
        raise NoVerdictError(f"{name} is no Python environment. Activate one, or go without --installed.")
    return "pincheck's own environment", sys.path


def _inherited(prefix: Path) -> list[str]:
    """The base Python's packages, for an environment made with `--system-site-packages`."""
    try:
        lines = (prefix / "pyvenv.cfg").read_text("utf-8", "replace").splitlines()
    except OSError:
        return []
    settings = {key.strip(): value.strip() for key, _, value in (line.partition("=") for line in lines)}
    if settings.get("include-system-site-packages", "").lower() != "true" or "home" not in settings:
        return []
    home, version = Path(settings["home"]), settings.get("version") or settings.get("version_info", "")
    python = ".".join(version.split(".")[:2])
    patterns = (f"local/lib*/python{python}/*-packages", f"lib*/python{python}/*-packages", "lib/python3/dist-packages")
    folders = [folder for pattern in patterns for folder in home.parent.glob(pattern)]
    return [str(folder) for folder in (*folders, home / "Lib" / "site-packages")]


def _read(package: str, distribution: Distribution) -> Installed:
    try:
        origin = msgspec.json.decode(distribution.read_text("direct_url.json") or "{}", type=_DirectUrl)
        version = next(iter(distribution.metadata.get_all("Version") or ()), "")
    except (ValueError, OSError, TypeError, msgspec.DecodeError) as error:
        raise NoVerdictError(f"the installed metadata of {package} is damaged ({error}). Install it again.") from None
    return Installed(version, origin.url, origin.vcs_info.commit_id, origin.vcs_info.requested_revision or "")
