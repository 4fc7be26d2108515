"""`pincheck bump`."""

from argparse import ArgumentParser, Namespace

from pincheck.cli.arguments import access_of, add_access, add_move
from pincheck.cli.outputs import add_outputs, counts_changes, deliver
from pincheck.cli.progress import progress
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options
from pincheck.model.report import Report

EXAMPLES = """\
  pincheck bump httpx                  move to the newest release
  pincheck bump rocm-xio --to 5c3bc93
"""


def configure(parser: ArgumentParser) -> None:
    add_move(parser)
    parser.add_argument("--write-defaults", action="store_true", help="also write out each old default that changed")
    add_outputs(parser)
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.bench import Bench
    from pincheck.engine.bump import bump
    from pincheck.engine.gate import Terms

    options = Options(
        access_of(arguments), count_changes=counts_changes(arguments), write_defaults=arguments.write_defaults
    )
    try:
        with progress() as step:
            report = bump(
                Bench(arguments.path, options, Terms(), step), arguments.package, arguments.to, arguments.extra
            )
    except NoVerdictError as error:
        report = Report(problems=(redact(str(error)),))
    return deliver(report, arguments)
