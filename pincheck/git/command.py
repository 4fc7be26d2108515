"""One git process, in an environment where it neither prompts nor runs what a repository asks for."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

from pincheck.model import limits
from pincheck.model.address import redact
from pincheck.model.errors import NoVerdictError

PROTOCOLS = ("file", "git", "http", "https", "ssh")

# Any other GIT_ variable may point at the repository of a hook that runs us, or change git's output.
_KEPT = (
    "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_PROXY_", "GIT_HTTP_", "GIT_CONFIG_", "GIT_EXEC_PATH", "GIT_CEILING_",
    "GIT_DISCOVERY_", "GIT_USERNAME", "GIT_PASSWORD", "GIT_TOKEN",
)  # fmt: skip
_VARIABLES = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_NO_LAZY_FETCH": "1",
    "LC_ALL": "C",
}
_SETTINGS = {
    "core.fsmonitor": "",
    "core.hooksPath": os.devnull,
    "gc.auto": "0",
    "maintenance.auto": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": str(4 * limits.REQUEST_SECONDS),
}


class GitError(NoVerdictError):
    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return GitError, (str(self), self.reason)


def start(
    folder: Path, *arguments: str, remote: Mapping[str, str] | None = None, quiet: bool = False
) -> "subprocess.Popen[bytes]":
    """Only a command that is given a remote's settings may use a transport."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(_KEPT)}
    environment |= _VARIABLES
    allowed = os.environ.get("GIT_ALLOW_PROTOCOL", ":".join(PROTOCOLS)).split(":")
    environment["GIT_ALLOW_PROTOCOL"] = ":".join(p for p in PROTOCOLS if remote and p in allowed) or "none"
    if "SSH_ASKPASS" not in environment:  # Else ssh opens the terminal by itself.
        environment |= {"SSH_ASKPASS": "false", "SSH_ASKPASS_REQUIRE": "force"}
    # Settings go in the environment, so that no file holds a password.
    inherited = environment.get("GIT_CONFIG_COUNT", "")
    count = int(inherited) if inherited.isdecimal() else 0
    for key, value in {**_SETTINGS, **(remote or {})}.items():
        environment |= {f"GIT_CONFIG_KEY_{count}": key, f"GIT_CONFIG_VALUE_{count}": value}
        count += 1
    environment["GIT_CONFIG_COUNT"] = str(count)
    # Naming a bare repository outright keeps git from settling on one above it, and satisfies safe.bareRepository.
    place = f"--git-dir={folder}" if folder.name == "pincheck.git" else None
    try:
        return subprocess.Popen(
            ["git", *([place] if place else ["-C", str(folder)]), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if quiet else subprocess.PIPE,
            env=environment,
        )
    except (OSError, ValueError) as error:
        raise NoVerdictError(f"cannot run git ({error}). Install git 2.31 or later, and put it on PATH.") from None


def run(folder: Path, *arguments: str, feed: str = "", remote: Mapping[str, str] | None = None) -> str:
    """The command's output. Exit 1 with no complaint is git's way to say "none", and gives no output."""
    process = start(folder, *arguments, remote=remote)
    try:
        output, complaint = process.communicate(to_bytes(feed), timeout=limits.GIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise NoVerdictError(
            f"git {arguments[0]} ran past the time limit of {limits.GIT_SECONDS} s. Check the network and try again."
        ) from None
    finally:
        process.kill()
        process.wait()
    if process.returncode == 0 or (process.returncode == 1 and not complaint and not remote):
        return to_text(output)
    lines = [line for line in to_text(complaint).splitlines() if line.strip() and not line.startswith("warning:")]
    reason = redact(" ".join(" ".join(lines[:4]).split())).replace("fatal: ", "").rstrip(".")
    raise GitError(f"git {arguments[0]} failed in {folder}: {reason}. Mend that and run again.", reason)


def to_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def is_full_hash(revision: str) -> bool:
    return len(revision) in (40, 64) and not revision.strip("0123456789abcdef")


def checked(revision: str) -> str:
    """The revision, if git cannot take it for an option or for two revisions."""
    if not revision or revision.startswith("-") or not revision.isprintable():
        raise NoVerdictError(f"{revision!r} is not a git revision. Give a commit hash, a tag or a branch.")
    return revision
