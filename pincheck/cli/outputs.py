"""`--format` and `--output`: where a report goes."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from pincheck.cli.arguments import add_format, add_verbose
from pincheck.cli.terminal import complain, show, view_of
from pincheck.model.report import Report
from pincheck.reports import FORMATS, render
from pincheck.reports.view import View


def add_outputs(parser: ArgumentParser) -> None:
    add_format(parser, FORMATS)
    parser.add_argument(
        "--output",
        metavar="[FORMAT=]FILE",
        action="append",
        default=[],
        type=_output,
        help="write the report to FILE; with FORMAT=, write that format as well (repeatable)",
    )
    add_verbose(parser, "list every place, each unchecked use and each pin")


def _output(word: str) -> tuple[str, Path]:
    format, sign, file = word.partition("=")
    if not (sign and format.isalpha()):
        return "", Path(word)
    if format not in FORMATS:
        raise ArgumentTypeError(f"`{format}` is not a format (choose from {', '.join(FORMATS)})")
    return format, Path(file)


def counts_changes(arguments: Namespace) -> bool:
    """Only one format shows that count."""
    return "markdown" in (arguments.format, *(format for format, _ in arguments.output))


def deliver(report: Report, arguments: Namespace) -> int:
    """Write the report everywhere that it was asked for, and give the exit status."""
    problems = list(report.problems)
    for format, file in arguments.output:
        text = render(format or arguments.format, report, View(arguments.verbose))
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode(errors="backslashreplace"))
        except OSError as error:
            problems.append(f"{file}: cannot be written: {error.strerror}. Give --output another file.")
    # When the chosen format goes to a file, the log still says what failed.
    shown = arguments.format if all(format for format, _ in arguments.output) else "text"
    if shown != "text" or report != Report(problems=report.problems):
        show(render(shown, report, view_of(sys.stdout, verbose=arguments.verbose)))
    for problem in problems:
        complain(problem)
    return 2 if problems else report.status
