"""`pincheck pins`."""

import sys
from argparse import ArgumentParser, Namespace

from pincheck.cli.arguments import access_of, add_access, add_format, add_path, add_selection, add_verbose
from pincheck.cli.progress import progress
from pincheck.cli.terminal import complain, show, view_of
from pincheck.model.errors import NoVerdictError
from pincheck.model.options import Options
from pincheck.reports import pins
from pincheck.settings import load, locate

EXAMPLES = """\
  pincheck pins
  pincheck pins --extra sdma --format json
"""


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    add_format(parser)
    add_verbose(parser, "show each pin's address")
    add_selection(parser)
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.listing import list_pins

    root = locate(arguments.path).root
    options = Options(access_of(arguments), only=tuple(arguments.only), extra=arguments.extra)
    with progress() as step:
        step("reading pins")
        found = list_pins(root, load(root), options)
    if not (found.pins or found.problems or found.notes):
        raise NoVerdictError(f"no pin was found in {root}. Run pincheck in a project that lists its dependencies.")
    view = view_of(sys.stdout, verbose=arguments.verbose)
    show(pins.as_json(found) if arguments.format == "json" else pins.as_text(found, view))
    for problem in found.problems or (() if found.pins else [f"no pin can be read in {root}."]):
        complain(problem)
    return 0 if found.pins and not found.problems else 2
