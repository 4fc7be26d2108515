"""`pincheck api`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pincheck.cli.arguments import access_of, add_access, add_format, add_verbose
from pincheck.cli.progress import progress
from pincheck.cli.terminal import complain, show, view_of
from pincheck.reports import api
from pincheck.settings import load, locate

EXAMPLES = """\
  pincheck api httpx==0.28.0 httpx.Client
  pincheck api "dep @ git+https://example.org/dep.git@5c3bc93" dep.core
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("requirement", metavar="REQUIREMENT", help="a package and its revision, as pip takes them")
    parser.add_argument("symbols", metavar="SYMBOL", nargs="*", help="a dotted name; a module gives all below it")
    add_format(parser)
    add_verbose(parser, "show where each signature is written")
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.describe import describe

    root = locate(Path()).root
    with progress() as step:
        step(f"reading {arguments.requirement}")
        found = describe(root, load(root), access_of(arguments), arguments.requirement, arguments.symbols)
    missing = [
        name for name in arguments.symbols if name not in found and not any(key.startswith(f"{name}.") for key in found)
    ]
    view = view_of(sys.stdout, verbose=arguments.verbose)
    show(api.as_json(found, missing) if arguments.format == "json" else api.as_text(found, view))
    if missing:
        complain(f"not found in {arguments.requirement}: {', '.join(missing)}. Name a module to list what it holds.")
    return 2 if missing else 0
