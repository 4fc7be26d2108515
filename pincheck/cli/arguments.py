"""The parser, and the options that several commands share."""

from argparse import SUPPRESS, Action, ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import pincheck
from pincheck.cli.terminal import complain, show, width_of
from pincheck.model.options import Access

_PURPOSE = "Check that Python code calls its dependencies the way their pinned revisions\nexpect."
_STATUS = "exit status:\n  0 passed, 1 failed, 2 no verdict (the cause is on standard error)"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        complain(f"{message}{'.' * (not message.endswith('?'))} See `{self.prog} --help`.")
        self.exit(2)

    def print_help(self, file: Any = None) -> None:
        show(self.format_help())


class _Version(Action):
    def __call__(self, parser: ArgumentParser, *_: Any, **__: Any) -> None:
        show(f"pincheck {pincheck.__version__}\n")
        parser.exit()


def parser_for(command: str | None, commands: Mapping[str, str], examples: str) -> ArgumentParser:
    """With no command, the parser of `check` also introduces the others."""
    if command:
        description = f"{commands[command][0].upper()}{commands[command][1:]}."
    else:
        rows = "".join(f"\n  {name:<10}{summary}" for name, summary in commands.items())
        description = f"{_PURPOSE}\n\ncommands (each has its own --help):{rows}"
    width = min(width_of(1) or 80, 100) - 1
    parser = _Parser(
        prog=f"pincheck {command or ''}".strip(),
        usage=None if command else "pincheck [COMMAND] [PATH] [OPTIONS]",
        description=description,
        epilog=f"examples:\n{examples}\n{_STATUS}",
        formatter_class=lambda prog: RawDescriptionHelpFormatter(prog, max_help_position=26, width=width),
        allow_abbrev=False,
    )
    if not command:
        parser.add_argument("--version", action=_Version, nargs=0, default=SUPPRESS, help="show the version and exit")
    return parser


def add_path(parser: ArgumentParser) -> None:
    about = "a project's folder, or a folder or file inside one (default: here)"
    parser.add_argument("path", metavar="PATH", nargs="?", type=Path, default=Path(), help=about)


def add_format(parser: ArgumentParser, formats: Sequence[str] = ("text", "json")) -> None:
    about = f"{', '.join(formats)} (default: {formats[0]})"
    parser.add_argument("--format", metavar="FORMAT", choices=formats, default=formats[0], help=about)


def add_verbose(parser: ArgumentParser, about: str) -> None:
    parser.add_argument("-v", "--verbose", action="store_true", help=about)


def add_selection(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", metavar="PACKAGE", action="append", default=[], help="read no other package (repeatable)")
    add("--extra", metavar="NAME", default="", help="take the pins of this extra or group, and of no other")


def add_move(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("package", metavar="PACKAGE", help="a pinned package")
    add_path(parser)
    add("--to", metavar="REVISION", default="", help="a version, hash, tag or branch (default: the newest)")
    add("--extra", metavar="NAME", default="", help="take the pin of this extra or group")


def add_access(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reaching sources").add_argument
    add("--offline", action="store_true", help="use only the cache and the shipped rules")
    add("--index-url", metavar="URL", default="", help="the package index (default: pip's or uv's)")
    add("--no-binary", action="store_true", help="read sdists, not wheels")
    add("--exclude-newer", metavar="DATE", default="", help="pass over releases uploaded after this date")


def access_of(arguments: Namespace) -> Access:
    return Access(
        offline=arguments.offline,
        index_url=arguments.index_url,
        no_binary=arguments.no_binary,
        exclude_newer=arguments.exclude_newer,
    )
