"""Arguments in, exit status out.

A command is a row in `COMMANDS` and a module of the same name, with `EXAMPLES`, `configure(parser)` and
`run(arguments) -> int`. Only the module that is asked for is imported.
"""

import gc
import os
import sys
from importlib import import_module

from pincheck.model import process
from pincheck.model.errors import NoVerdictError
from pincheck.model.limits import RARE_COLLECTIONS

COMMANDS = {
    "check": "check the project's calls against its pins (the default)",
    "pins": "list every pin, where it is written, and its extras",
    "api": "print a package's signatures at a revision",
    "diff": "show how a package's API changed between two revisions",
    "bisect": "find the last revision of a package that the code fits",
    "bump": "move every copy of a pin, and port the callers",
    "accept": "record that today's callers are right for today's pin",
    "snapshot": "write the signatures in use to a file, for a gate with no network",
    "rules": "list the rules, or test their examples",
    "explain": "say what a finding code means",
    "cache": "show or clear the cache",
}


def main(argv: list[str] | None = None) -> int:
    if argv is not None:
        return _guarded(argv)
    process.is_ours = True
    # It is short, so collecting cycles is nearly all waste, and most of all on the way out.
    gc.set_threshold(*RARE_COLLECTIONS)
    status = _guarded(sys.argv[1:])
    gc.freeze()
    return status


def _guarded(words: list[str]) -> int:
    try:
        return _dispatch(words)
    except KeyboardInterrupt:
        import signal

        # Dying of the signal stops a calling shell's loop too, and waits for no download.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
        return 130
    except Exception as error:
        if os.environ.get("PINCHECK_DEBUG") and not isinstance(error, NoVerdictError):
            raise
        from pincheck.cli.terminal import complain

        complain(_cause(error))
        return 2


def _dispatch(words: list[str]) -> int:
    from pincheck.cli.arguments import parser_for

    named = words[0] if words and words[0] in COMMANDS else None
    command = import_module(f"pincheck.cli.{named or 'check'}")
    parser = parser_for(named, COMMANDS, command.EXAMPLES)
    if not named and words and words[0].isalpha() and not os.path.exists(words[0]):
        from pincheck.settings.names import suggestion

        parser.error(f"`{words[0]}` is neither a command nor a path. {suggestion(words[0], COMMANDS)}")
    command.configure(parser)
    status: int = command.run(parser.parse_intermixed_args(words[1:] if named else words))
    return status


def _cause(error: Exception) -> str:
    if isinstance(error, NoVerdictError):
        return str(error)
    if isinstance(error, MemoryError):
        return "the memory limit was reached. Give the run more, or narrow it with --only."
    if isinstance(error, OSError):
        return f"{error}. Mend that, and run again."
    return f"internal error: {type(error).__name__}: {error}. Please report it; PINCHECK_DEBUG=1 shows where."
