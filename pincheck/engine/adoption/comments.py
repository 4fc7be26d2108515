"""`# pincheck: ignore[CODE] reason`: finding these comments, and applying them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pincheck.checks import unused_ignore
from pincheck.model.finding import Finding
from pincheck.model.report import Ignore
from pincheck.model.span import Span

_COMMENT = r"(?i)#\s*pincheck:\s*ignore\b(?!-)\s*(?:\[([^\]#]*)\])?(.*)"
_OTHER_TOOL = r"#\s*(?:noqa|type:|pyright:|ty:|pylint:|pragma:|fmt:)"
_UP_TO_COMMENT = r"""(?:"(?:\\.|[^"\\])*"|'[^']*'|\S#|[^#"'])*"""
# Prose quotes such comments as examples, so there an unused one is no fault.
_PROSE = (".md", ".mdx", ".rst")


def ignores_in(path: str, text: str) -> tuple[Ignore, ...]:
    """`text` is the file's whole text, even for a notebook."""
    places: Sequence[int] = range(1, len(text) + 2)
    if path.endswith(".ipynb"):
        from pincheck.python.notebook import code_of

        text, places = code_of(path, text)
    lines = re.split(r"\r?\n" if path.endswith(".ipynb") else r"\r\n?|\n", text)
    starts = _python_comments(lines) if path.endswith((".py", ".pyi", ".pyw", ".ipynb")) else _other_comments(lines)
    ignores = []
    code_row = 0
    for row, start in starts:
        line = lines[row]
        if found := re.compile(_COMMENT).search(line, start):
            codes = tuple(dict.fromkeys(re.findall(r"[^\s,]+", (found[1] or "").lower().replace("_", "-"))))
            reason = re.split(_OTHER_TOOL, found[2])[0].strip(" \t#:-")
            span = Span(path, places[row], found.start() + 1, places[row], len(line.rstrip()) + 1)
            code_row = max(code_row, row)
            while code_row < len(lines) - 1 and lines[code_row].lstrip()[:1] in ("", "#"):
                code_row += 1
            ignores.append(Ignore(span, places[code_row], codes, reason, line))
    return tuple(ignores)


def _python_comments(lines: list[str]) -> Iterator[tuple[int, int]]:
    import tree_sitter_python
    from tree_sitter import Language, Parser

    encoded = [line.encode(errors="replace") for line in lines]
    root = Parser(Language(tree_sitter_python.language())).parse(b"\n".join(encoded)).root_node
    start = 0
    for row, line in enumerate(encoded):
        end = start + len(line)
        # A comment runs to the end of its line, so the line's last byte is in it.
        node = root.descendant_for_byte_range(end - 1, end) if b"pincheck:" in line.lower() else None
        if node and node.type == "comment":
            yield row, len(line[: node.start_byte - start].decode())
        start = end + 1


def _other_comments(lines: list[str]) -> Iterator[tuple[int, int]]:
    for row, line in enumerate(lines):
        if "pincheck:" in line.lower():
            code = re.match(_UP_TO_COMMENT, line)
            if code and line.startswith("#", code.end()):
                yield row, code.end()


def apply(
    findings: Iterable[Finding], ignores: Sequence[Ignore], *, saw_all: bool
) -> tuple[list[Finding], list[Finding]]:
    """The findings that no comment silences, and a warning for each comment that does nothing."""
    by_line: dict[tuple[str, int], list[Ignore]] = {}
    for ignore in ignores:
        if ignore.reason:
            by_line.setdefault((ignore.span.path, ignore.line), []).append(ignore)
    used: dict[Ignore, set[str]] = {ignore: set() for ignore in ignores}
    kept = []
    for finding in findings:
        span = finding.span
        near = (by_line.get((span.path, line), ()) for line in range(span.line, max(span.line, span.end_line) + 1))
        silencing = [ignore for on_line in near for ignore in on_line if finding.code in ignore.codes]
        for ignore in silencing:
            used[ignore].add(finding.code)
        if not silencing:
            kept.append(finding)
    in_code = (ignore for ignore in ignores if not ignore.span.path.endswith(_PROSE))
    return kept, [found for ignore in in_code for found in unused_ignore.check(ignore, used[ignore], saw_all=saw_all)]
