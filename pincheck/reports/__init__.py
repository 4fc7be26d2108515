"""A module for each output format. Each has `render(report, view) -> str`."""

from importlib import import_module

from pincheck.model.report import Report
from pincheck.reports.view import View

FORMATS = ("text", "json", "sarif", "github", "gitlab", "junit", "markdown")


def render(format: str, report: Report, view: View) -> str:
    text: str = import_module(f"pincheck.reports.{format}").render(report, view)
    return text
