"""Every finding code. A check's module is named after its code, and its docstring explains it."""

from importlib import import_module
from pathlib import Path

from msgspec import Struct


class Explanation(Struct, frozen=True):
    code: str
    summary: str
    body: str
    """Markdown."""


def codes() -> list[str]:
    """Read from file names, so that checking a setting imports no check."""
    here = Path(__file__)
    modules = (file.stem for file in here.parent.iterdir() if file.suffix == ".py" and file != here)
    return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))


def explain(code: str) -> Explanation:
    first, _, body = (import_module(f"pincheck.checks.{code.replace('-', '_')}").__doc__ or "").partition("\n")
    summary = first.removeprefix(f"{code}: ")
    return Explanation(code, summary, body.strip())
