"""Dockerfiles."""

import posixpath
import re
from collections.abc import Iterator

from pincheck.pins.address import git_pin
from pincheck.pins.located import UNKNOWN, Document, cut, group, join, strip, substitute
from pincheck.pins.manifest import Draft
from pincheck.pins.script import Script

_VALUE = r"""(?:"[^"]*"|'[^']*'|[^\s"'])*"""


def parse(document: Document, draft: Draft) -> None:
    script = outer = Script(draft)
    stages: dict[str, Script] = {}
    for instruction, text in _instructions(document):
        if instruction == "FROM":
            words = [word for word in outer.expand(text).lower().split() if not word.startswith("--")] or [""]
            base = stages.get(words[0])
            script = stages[words[-1]] = Script(draft, dict(base.variables) if base else {})
            script.folder = base.folder if base else "."
        elif instruction in ("ARG", "ENV"):
            for name, value in _definitions(instruction, text):
                inherited = script.variables.get(name, outer.variables.get(name, UNKNOWN))
                script.variables[name] = inherited if value is None else script.expand(value)
        elif instruction == "WORKDIR":
            script.folder = posixpath.normpath(posixpath.join(script.folder, script.expand(text).strip("\"'")))
        elif instruction == "RUN":
            _run(script, text)
        elif instruction == "ADD":
            _add(script, script.expand(text))


def _run(script: Script, text: str) -> None:
    folder, variables = script.folder, dict(script.variables)
    if re.match(r'\[\s*"', text):
        with script.draft.reading(text):
            script.command([script.expand(group(word, 1)) for word in re.finditer(r'"((?:[^"\\]|\\.)*)"', text)])
    else:
        script.run(text)
    # Each RUN is a new shell.
    script.folder, script.variables = folder, variables


def _add(script: Script, text: str) -> None:
    with script.draft.reading(text):
        if added := re.match(r"\"?(\S+\.git)#([^\s:\"]+)(?::([^\s\"]+))?", text):
            script.draft.add(git_pin("", group(added, 1), group(added, 2), added[3] or ""))
        elif address := re.match(r"https?://\S+", text):
            script.command(["curl", group(address)])


def _definitions(instruction: str, text: str) -> Iterator[tuple[str, str | None]]:
    if instruction == "ENV" and (spaced := re.fullmatch(r"(\w+)\s+(.*)", text)):
        yield spaced[1], strip(group(spaced, 2), "\"'")
        return
    for match in re.finditer(rf"(?<!\S)(\w+)(?:=({_VALUE}))?", text):
        yield match[1], None if match[2] is None else substitute("[\"']", lambda _: "", group(match, 2))


def _instructions(document: Document) -> Iterator[tuple[str, str]]:
    """Each instruction's text without its flags. A here-document stands for the command that reads it."""
    lines = document.lines()
    parts: list[str] = []
    for line in lines:
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        if line.rstrip().endswith("\\"):
            parts.append(cut(line, 0, len(line.rstrip()) - 1))
            continue
        whole, parts = join([*parts, line]), []
        head = re.match(r"\s*(\w+)\s+(?:--\S+\s+)*", whole)
        if not head:
            continue
        text = strip(cut(whole, head.end()))
        if here := re.search(r"(?<!<)<<-?[\"']?([A-Za-z_]\w*)", text):
            body = []
            for inner in lines:
                if inner.strip() == here[1]:
                    break
                body += [inner, "\n"]
            text = join(body)
        yield head[1].upper(), text
