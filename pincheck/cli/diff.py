"""`pincheck diff`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from pincheck.cli.arguments import access_of, add_access, add_format
from pincheck.cli.progress import progress
from pincheck.cli.terminal import show, view_of
from pincheck.settings import load, locate

EXAMPLES = """\
  pincheck diff httpx==0.27.2 httpx==0.28.0
  pincheck diff "dep @ git+https://example.org/dep.git@v1" \\
                "dep @ git+https://example.org/dep.git@v2"
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD", help="a package and its revision, as pip takes them")
    parser.add_argument("new", metavar="NEW", help="the same for another revision")
    parser.add_argument("--all", action="store_true", help="also show the changes that do not touch this project")
    add_format(parser)
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.comparison import compare
    from pincheck.reports import comparison

    root = locate(Path()).root
    with progress() as step:
        found = compare(root, load(root), access_of(arguments), (arguments.old, arguments.new), arguments.all, step)
    show(comparison.as_json(found) if arguments.format == "json" else comparison.as_text(found, view_of(sys.stdout)))
    return 0
