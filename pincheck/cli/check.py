"""`pincheck check`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from pincheck.cli.arguments import access_of, add_access, add_path, add_selection
from pincheck.cli.outputs import add_outputs, counts_changes, deliver
from pincheck.cli.progress import progress
from pincheck.model.options import Options

EXAMPLES = """\
  pincheck                           check the project in this folder
  pincheck --pin httpx==0.28.0       see what moving a pin would break
  pincheck --fix                     port the callers after a pin has moved
  pincheck --output sarif=out.sarif  print text, and write SARIF too
  pincheck --write-baseline known.json
                                     from now on, with --baseline known.json,
                                     fail only on new findings
"""


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    add_outputs(parser)
    add_selection(parser)
    add = parser.add_argument_group("what to check").add_argument
    add("--pin", metavar="REQUIREMENT", action="append", default=[], help="check as if this were the pin (repeatable)")
    add("--base", metavar="REF", default="", help="read no history before this commit")
    add("--deep", action="store_true", help="also check every pinned package's calls into the others")
    add("--ranges", action="store_true", help="check both ends of each range, even where a lock decides")
    add("--installed", action="store_true", help="also compare the pins with what is installed")
    add = parser.add_argument_group("what fails").add_argument
    add("--fail-on", metavar="SEVERITY", choices=("error", "warning"), help="error (the default) or warning")
    add("--baseline", metavar="FILE", type=Path, help="pass over the findings that this file lists")
    add("--write-baseline", metavar="FILE", type=Path, help="list today's findings in this file")
    add = parser.add_argument_group("porting callers").add_argument
    add("--fix", action="store_true", help="port the uses that have a faithful port, and report the rest")
    add("--diff", action="store_true", help="print the same as a patch, and change no file")
    add("--write-defaults", action="store_true", help="with either, also write out each old default that changed")
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.gate import Terms, gate

    options = Options(
        access_of(arguments),
        base=arguments.base,
        pins=tuple(arguments.pin),
        only=tuple(arguments.only),
        extra=arguments.extra,
        deep=arguments.deep,
        ranges=arguments.ranges,
        installed=arguments.installed,
        count_changes=counts_changes(arguments),
        write_defaults=arguments.write_defaults,
    )
    terms = Terms(arguments.fail_on, arguments.baseline, arguments.write_baseline)
    if arguments.fix or arguments.diff or arguments.write_defaults:
        from pincheck.cli import porting

        return porting.run(arguments, options, terms)
    with progress() as step:
        report = gate(arguments.path, options, terms, step)
    return deliver(report, arguments)
