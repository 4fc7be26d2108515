"""`pincheck bisect`."""

import sys
from argparse import ArgumentParser, Namespace

from pincheck.cli.arguments import access_of, add_access, add_format, add_move
from pincheck.cli.progress import progress
from pincheck.cli.terminal import show, view_of
from pincheck.model.options import Options

EXAMPLES = """\
  pincheck bisect httpx                 from today's pin to the newest release
  pincheck bisect rocm-xio --to main
"""


def configure(parser: ArgumentParser) -> None:
    add_move(parser)
    parser.add_argument("--fail-on", metavar="SEVERITY", choices=("error", "warning"), help="what counts as a break")
    add_format(parser)
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.bench import Bench
    from pincheck.engine.bisection import bisect
    from pincheck.engine.gate import Terms
    from pincheck.reports import bisection

    options = Options(access_of(arguments), code_only=True)
    bench = Bench(arguments.path, options, Terms(arguments.fail_on), lambda _: None)
    with progress() as step:
        found = bisect(bench, arguments.package, arguments.to, arguments.extra, step)
    show(bisection.as_json(found) if arguments.format == "json" else bisection.as_text(found, view_of(sys.stdout)))
    return 0
