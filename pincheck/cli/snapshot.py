"""`pincheck snapshot`."""

from argparse import ArgumentParser, Namespace

from pincheck.cli.arguments import access_of, add_access, add_format, add_path
from pincheck.cli.progress import progress
from pincheck.cli.terminal import show
from pincheck.reports.json import document
from pincheck.reports.wording import counted
from pincheck.rules.book import SNAPSHOT
from pincheck.settings import load, locate

EXAMPLES = """\
  pincheck snapshot     then commit the file that it writes
  pincheck --offline    now needs neither the network nor a cache
"""


def configure(parser: ArgumentParser) -> None:
    add_path(parser)
    add_format(parser)
    add_access(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.snapshot import write_snapshot

    root = locate(arguments.path).root
    with progress() as step:
        file = write_snapshot(root, load(root), access_of(arguments), step)
    revisions, symbols = len(file.known), sum(len(known.symbols) for known in file.known)
    if arguments.format == "json":
        show(document(path=SNAPSHOT, revisions=revisions, symbols=symbols))
    else:
        show(f"Wrote {counted(symbols, 'name')} of {counted(revisions, 'revision')} to {SNAPSHOT}. Commit it.\n")
    return 0
