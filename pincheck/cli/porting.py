"""`--fix` and `--diff`."""

import sys
from argparse import Namespace
from collections.abc import Mapping

from pincheck.cli.outputs import deliver
from pincheck.cli.progress import progress
from pincheck.cli.terminal import complain, show, write
from pincheck.engine.bench import Bench
from pincheck.engine.gate import Terms
from pincheck.engine.porting import Ported, fix, port
from pincheck.engine.secrets import without_secrets
from pincheck.fixes.patch import patch_of
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options
from pincheck.model.report import Report
from pincheck.reports.json import document
from pincheck.reports.view import printable
from pincheck.reports.wording import summary


def run(arguments: Namespace, options: Options, terms: Terms) -> int:
    if not (arguments.fix or arguments.diff):
        raise NoVerdictError("--write-defaults says what to port. Give --fix or --diff as well.")
    if terms.write_baseline:
        raise NoVerdictError("--write-baseline does not go with --fix or --diff. Port first, then write the baseline.")
    if options.pins and not arguments.diff:
        raise NoVerdictError("--pin changes no file. Use --diff to see the ports, or `pincheck bump` to make the move.")
    if arguments.diff and (arguments.output or arguments.format not in ("text", "json")):
        raise NoVerdictError("--diff prints a patch, as text or in JSON. Go without --output and other formats.")
    try:
        with progress() as step:
            bench = Bench(arguments.path, options, terms, step)
            if arguments.diff:
                report = bench.report({})
                ported = port(bench, Ported({}, (), report), bench.report)
            else:
                report = fix(bench)
    except NoVerdictError as error:
        return deliver(without_secrets(Report(problems=(str(error),))), arguments)
    if not arguments.diff:
        return deliver(report, arguments)
    _show_patch(bench, ported.files, arguments.format)
    for problem in report.problems:
        complain(problem)
    if not report.problems:
        write(sys.stderr, f"The patch ports {ported.extent}. With it: {summary(ported.report)}\n")
    return report.status


def _show_patch(bench: Bench, files: Mapping[str, bytes], format: str) -> None:
    patch = patch_of(bench.workspace.tree, files, bench.place.folder)
    if format == "json":
        show(document(files=sorted(files), patch=patch.decode(errors="surrogateescape")))
    elif sys.stdout.isatty():
        lines = patch.decode(errors="replace").expandtabs().splitlines()
        show("".join(f"{printable(line)}\n" for line in lines))
    else:
        sys.stdout.buffer.write(patch)
        sys.stdout.buffer.flush()
