"""`pincheck cache`."""

from argparse import ArgumentParser, Namespace

from pincheck import cache
from pincheck.cli.arguments import add_format
from pincheck.cli.terminal import show
from pincheck.reports.json import document

EXAMPLES = """\
  pincheck cache          its folder and size; PINCHECK_CACHE_DIR moves it
  pincheck cache dir      the folder alone, for scripts
  pincheck cache clear    safe at any time; the next run downloads again
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=("show", "dir", "clear"), default="show", help="(default: show)")
    add_format(parser)


def run(arguments: Namespace) -> int:
    directory = str(cache.directory())
    if arguments.action == "dir":
        show(document(directory=directory) if arguments.format == "json" else f"{directory}\n")
        return 0
    size, clearing = cache.size(), arguments.action == "clear"
    if clearing:
        cache.clear()
    if arguments.format == "json":
        show(document(directory=directory, bytes=size, cleared=clearing))
    else:
        show(f"{'Cleared ' * clearing}{size / 1e6:,.1f} MB in {directory}\n")
    return 0
