"""Check that code calls its dependencies the way their pinned revisions expect.

pytest imports this package in every run, for its plugin, so nothing is loaded until it is used.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from pincheck.model.errors import NoVerdictError
    from pincheck.model.finding import Finding
    from pincheck.model.options import FailOn
    from pincheck.model.report import IncompleteError, Report

__all__ = ["Finding", "IncompleteError", "NoVerdictError", "Report", "check"]


def check(
    path: str | PathLike[str] = ".",
    *,
    base: str = "",
    pins: Iterable[str] = (),
    only: Iterable[str] = (),
    extra: str = "",
    deep: bool = False,
    ranges: bool = False,
    installed: bool = False,
    offline: bool = False,
    index_url: str = "",
    no_binary: bool = False,
    exclude_newer: str = "",
    fail_on: FailOn | None = None,
    baseline: str | PathLike[str] | None = None,
) -> Report:
    """Check the project at `path`, as the command does with the options of the same names.

    `report.passed` is the verdict. Where the command would exit with 2, this raises `IncompleteError`: a
    `NoVerdictError` whose `report` holds what was found all the same.
    """
    from pathlib import Path

    from pincheck.engine.gate import Terms, gate
    from pincheck.model.options import Access, Options
    from pincheck.model.report import IncompleteError

    if fail_on not in (None, "error", "warning"):
        raise ValueError(f'fail_on must be "error" or "warning", not {fail_on!r}')
    options = Options(
        Access(offline=offline, index_url=index_url, no_binary=no_binary, exclude_newer=exclude_newer),
        base=base,
        pins=(pins,) if isinstance(pins, str) else tuple(pins),
        only=(only,) if isinstance(only, str) else tuple(only),
        extra=extra,
        deep=deep,
        ranges=ranges,
        installed=installed,
    )
    report = gate(Path(path), options, Terms(fail_on, Path(baseline) if baseline else None), lambda _: None)
    if report.problems:
        raise IncompleteError(report)
    return report


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "__version__":
        return import_module("pincheck.model.version").VERSION
    homes = {"Finding": "finding", "Report": "report", "NoVerdictError": "errors", "IncompleteError": "report"}
    if name not in homes:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"pincheck.model.{homes[name]}"), name)
