"""`pincheck rules`."""

import sys
from argparse import ArgumentParser, Namespace

from pincheck.cli.arguments import access_of, add_access, add_format, add_path, add_verbose
from pincheck.cli.terminal import show, view_of
from pincheck.model.options import Options
from pincheck.reports import rules
from pincheck.settings import load, locate

EXAMPLES = """\
  pincheck rules         list the shipped rules and the project's
  pincheck rules test    run each rule's passing and failing example
"""


def configure(parser: ArgumentParser) -> None:
    about = "list or test (default: list)"
    parser.add_argument("action", metavar="ACTION", nargs="?", choices=("list", "test"), default="list", help=about)
    add_path(parser)
    add_format(parser)
    add_verbose(parser, "show each rule's message and source")
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.examples import list_rules
    from pincheck.engine.workspace import Workspace

    root, is_test = locate(arguments.path).root, arguments.action == "test"
    found = list(list_rules(Workspace(root, load(root), Options(access_of(arguments))), tested=is_test))
    as_text = rules.as_results if is_test else rules.as_list
    view = view_of(sys.stdout, verbose=arguments.verbose)
    show(rules.as_json(found) if arguments.format == "json" else as_text(found, view))
    return int(any(rule.faults for rule in found))
