"""`pincheck explain`."""

import sys
from argparse import ArgumentParser, Namespace

from pincheck.checks import catalogue
from pincheck.cli.arguments import add_format
from pincheck.cli.terminal import show, view_of
from pincheck.model.errors import NoVerdictError
from pincheck.reports import codes
from pincheck.settings.names import normalised, suggestion

EXAMPLES = """\
  pincheck explain                 list every code
  pincheck explain argument-moved
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("code", metavar="CODE", nargs="?", type=normalised, help="the name in a finding's brackets")
    add_format(parser, ("text", "json", "markdown"))


def run(arguments: Namespace) -> int:
    code, known = arguments.code, catalogue.codes()
    if code and code not in known:
        raise NoVerdictError(f"`{code}` is not a finding code. {suggestion(code, known)}")
    explanations = [catalogue.explain(one) for one in ([code] if code else known)]
    view = view_of(sys.stdout)
    if arguments.format == "text":
        show(codes.as_text(explanations[0], view) if code else codes.as_list(explanations, view))
    else:
        show(codes.as_json(explanations) if arguments.format == "json" else codes.as_markdown(explanations))
    return 0
