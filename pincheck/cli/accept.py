"""`pincheck accept`."""

from argparse import ArgumentParser, Namespace

from pincheck.cli.arguments import add_format, add_path
from pincheck.cli.terminal import show
from pincheck.model.pin import short_revision
from pincheck.reports.json import document
from pincheck.reports.view import printable
from pincheck.settings import load, locate

EXAMPLES = """\
  pincheck accept rocm-xio    stop judging calls by this package's earlier pins
"""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("package", metavar="PACKAGE", help="a pinned package")
    add_path(parser)
    add_format(parser)


def run(arguments: Namespace) -> int:
    from pincheck.engine.accept import accept

    root = locate(arguments.path).root
    revision = accept(root, load(root), arguments.package)
    if arguments.format == "json":
        show(document(package=arguments.package, revision=revision))
    else:
        show(printable(f"Accepted {arguments.package} {short_revision(revision)}. Commit pyproject.toml.") + "\n")
    return 0
