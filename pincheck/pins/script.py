"""Follows shell commands far enough to see what they install or check out."""

import posixpath
import re
from collections.abc import Iterable
from itertools import pairwise

from msgspec.structs import replace
from tree_sitter import Node

from pincheck.bindings.syntax import field, parse, parts
from pincheck.pins.address import address_pin, git_pin, repository_of
from pincheck.pins.data import FormatError
from pincheck.pins.layout import form_of
from pincheck.pins.located import UNKNOWN, Document, cut, group, join, split, strip, substitute
from pincheck.pins.manifest import Draft
from pincheck.pins.requirement import read_requirement

_MOST_NESTED = 50
_MOST_WORDS = 30_000
_LONGEST_GROWN = 5000
"""Each `+=` copies the variable, so one that is longer than this grows no more."""
_PIP_VALUE_OPTIONS = (
    r"-[cifrCt]|--(?:constraint|requirement|[\w-]*index[\w-]*|find-links|target|prefix|python[\w-]*|[\w-]+-dir)"
)
_RAW_FILE = r"(?:(https?://\S+?)(?:/-)?/raw|https?://raw\.githubusercontent\.com/([^/]+/[^/]+))/([0-9a-f]{40})/"
_NEXT_ITEM = "\x1f"
"""Parts the items of an array."""
_CLONE_VALUE_OPTIONS = r"-[bcjou]|--(?:branch|revision|depth|config|jobs|origin|filter|reference|shallow-\w+)"


class Script:
    def __init__(self, draft: Draft, variables: dict[str, str] | None = None) -> None:
        self.draft = draft
        self.variables = {} if variables is None else variables
        self.folder = "."
        self._clones: dict[str, _Clone] = {}
        self._text = ""
        self._spare_words = _MOST_WORDS
        self._entered: set[str] = set()

    def run(self, text: str) -> None:
        outer, self._text = self._text, substitute(r"\r\n?", lambda _: "\n", text)
        # One byte for each character, so that the parser's offsets are the text's.
        waiting = [parse("bash", self._text.encode("ascii", "replace"))]
        while waiting:
            node = waiting.pop()
            if node.type == "variable_assignment":
                name, value = self._source(field(node, "name")), field(node, "value")
                is_added = self._text.startswith("+=", node.start_byte + len(name))
                before = self.variables.get(name, "") if is_added else ""
                self._assign(name, join([before, self._word(value)]) if len(before) < _LONGEST_GROWN else UNKNOWN)
            elif node.type == "command":
                words = self._words(part for part in parts(node) if part.type != "variable_assignment")
                with self.draft.reading(self._source(node)):
                    self.command(words)
            elif node.type == "for_statement":
                self.variables[self._source(field(node, "variable"))] = UNKNOWN
                waiting += reversed(node.named_children)
            else:
                waiting += reversed(node.named_children)
        self._text = outer

    def expand(self, text: str) -> str:
        """Fill in `$NAME`, `${NAME}` and `${NAME:-DEFAULT}`."""
        return substitute(
            r"\$(?:(\w+)|\{(\w+)((?:[^{}]|\{[^{}]*\})*)\})",
            lambda match: self._variable(match[1] or match[2], group(match, 3)),
            text,
        )

    def command(self, words: list[str]) -> None:
        names = [posixpath.basename(word) for word in words]
        if not words or names[0] in ("echo", "printf"):
            return
        if names[0] in ("cd", "pushd") and len(words) > 1:
            self.folder = self._inside(words[-1])
        elif names[0] == "popd":
            self.folder = posixpath.dirname(self.folder) or "."
        elif names[0] in ("source", ".") and len(words) > 1:
            self._nested(document.slice() if (document := self._file(words[1])) else "")
        elif names[0] in ("sh", "bash") and len(words) > 2 and re.fullmatch(r"-\w*c", words[-2]):
            self._nested(words[-1])
        elif "git" in names[:3]:
            self._git(words[names.index("git") + 1 :])
        else:
            self._install(words)

    def _nested(self, text: str) -> None:
        if text and text not in self._entered and len(self._entered) < _MOST_NESTED:
            self._entered.add(text)
            self.run(text)

    def _install(self, words: list[str]) -> None:
        is_pip = re.search(r"(?i)(?:pip[\d.]*\S*[ _](?:install|wheel)|\b(?:uv|poetry|pdm) add)\b", " ".join(words))
        index = next((word for option, word in pairwise(words) if option in ("-i", "--index-url")), "")
        for previous, word in pairwise(words):
            with self.draft.reading(word):
                if is_pip and previous in ("-r", "--requirement") and (document := self._file(word)):
                    if not form_of(document.path):  # Otherwise it is read as a manifest.
                        self.draft.include(posixpath.relpath("/" + document.path, "/" + self.draft.folder))
                elif is_pip and (word.startswith("-") or re.fullmatch(_PIP_VALUE_OPTIONS, previous)):
                    continue
                elif re.match(r"(?:[\w.\[\],-]+\s*@\s*)?git\+\w+://", word) or (is_pip and re.search("==|://", word)):
                    pin = read_requirement(word)
                    if pin.kind != "range":
                        self.draft.add(replace(pin, index="" if UNKNOWN in index or pin.url else str(index)))
                elif re.match(r"https?://.*/archive/", word) and repository_of(pin := address_pin("", word)):
                    self.draft.add(pin)
                elif raw := re.match(_RAW_FILE, word):
                    self.draft.add(git_pin("", raw[1] or f"https://github.com/{raw[2]}", group(raw, 3)))

    def _git(self, words: list[str]) -> None:
        folder = self.folder
        while words and words[0].startswith("-"):
            takes_value = words[0] in ("-C", "-c")
            folder = self._inside(words[1]) if words[0] == "-C" and len(words) > 1 else folder
            words = words[1 + takes_value :]
        action, options, plain = words[0] if words else "", *_arguments(words[1:])
        if action == "clone" and plain:
            name = posixpath.basename(plain[0].rstrip("/")).removesuffix(".git")
            clone = self._clones[self._inside(plain[1] if len(plain) > 1 else name)] = _Clone(plain[0])
            self._check_out(clone, options.get("--revision") or options.get("--branch") or options.get("-b", ""))
        elif action == "remote" and len(plain) > 2 and plain[0] in ("add", "set-url"):
            self._clones[folder] = _Clone(plain[2])
        elif not (found := self._clone_at(folder)):
            return
        elif action == "fetch" and len(plain) > 1:
            found.fetched = cut(plain[-1], 0, len(plain[-1].partition(":")[0]))
        elif action in ("checkout", "reset", "switch") and plain and "--" not in words[1:2]:
            revision = found.fetched if plain[0] == "FETCH_HEAD" else plain[0]
            if revision not in (".", "HEAD"):
                prefix = re.match(r"(?:origin/|tags/)?", revision)
                self._check_out(found, cut(revision, prefix.end() if prefix else 0))

    def _clone_at(self, folder: str) -> "_Clone | None":
        """Folders are known only roughly, so a clone is also found by its last name."""
        name = posixpath.basename(folder)
        alike = (clone for place, clone in reversed(self._clones.items()) if posixpath.basename(place) == name)
        return self._clones.get(folder) or next(alike, None)

    def _check_out(self, clone: "_Clone", revision: str) -> None:
        pins = self.draft.manifest.pins
        if revision and clone.pin is not None:
            pins[:] = [pin for pin in pins if pin is not clone.pin]
        if revision:
            self.draft.add(git_pin("", clone.url, revision))
            clone.pin = pins[-1]

    def _inside(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.folder, path))

    def _assign(self, name: str, value: str) -> None:
        # The other arm of an `if` often takes the value from an argument. The written one is the pin.
        if UNKNOWN not in value or name not in self.variables:
            self.variables[str(name)] = value

    def _variable(self, name: str, modifier: str) -> str:
        value = self.variables.get(name, UNKNOWN)
        if default := re.match(r":?[-=]", modifier):
            return value if value not in ("", UNKNOWN) else self.expand(strip(cut(modifier, default.end()), "\"'"))
        if part := re.fullmatch(r":0?:(\d{1,4})", modifier):
            return cut(value, 0, int(part[1]))
        return value if modifier in ("", "[@]", "[*]") or re.match(r":?\?", modifier) else UNKNOWN

    def _source(self, node: Node | None) -> str:
        return cut(self._text, node.start_byte, node.end_byte) if node else ""

    def _words(self, nodes: Iterable[Node]) -> list[str]:
        """An array gives a word for each item, and a variable without quotes one for each of its words."""
        words: list[str] = []
        for node in nodes:
            is_bare = re.fullmatch(r"\$\w+|\$\{[^{}]*\}", self._source(node))
            words += filter(None, split(r"\s+" if is_bare else _NEXT_ITEM, self._word(node)))
        self._spare_words -= len(words)
        if self._spare_words < 0:
            line = self.draft.place(words[0]).line
            raise FormatError(line, f"the script is past the limit of {_MOST_WORDS:,} words; split it")
        return words

    def _word(self, node: Node | None) -> str:
        text = self._source(node)
        if node and node.type == "array":
            return join(part for word in self._words(parts(node)) for part in (word, _NEXT_ITEM))
        if node is None or node.type in ("word", "number", "string_content"):
            return substitute(r"\\\n|\\(?=\W)", lambda _: "", text)
        if node.type == "raw_string":
            return cut(text, 1, -1)
        if node.type in ("simple_expansion", "expansion"):
            expanded = self.expand(text)
            return UNKNOWN if "$" in expanded else expanded
        if node.type == "command_substitution":
            return self._output(node)
        if node.type not in ("string", "concatenation", "command_name"):
            return UNKNOWN
        pieces, done = [], node.start_byte + (node.type == "string")
        for child in node.named_children:
            # The parser counts the space before `$(` in a string as part of it.
            written = self._source(child)
            space = len(written) - len(written.lstrip()) if child.type == "command_substitution" else 0
            pieces += [cut(self._text, done, child.start_byte + space), self._word(child)]
            done = child.end_byte
        return join([*pieces, cut(self._text, done, node.end_byte - (node.type == "string"))])

    def _output(self, node: Node) -> str:
        """What `cat FILE`, `head -c N FILE` or `jq -r .KEY FILE` prints."""
        inner = next(iter(parts(node)), None)
        stages = parts(inner) if inner and inner.type == "pipeline" else [inner]
        commands = [[self._word(part) for part in parts(stage)] for stage in stages]
        words = ["cat", *commands[0]] if inner and inner.type == "file_redirect" else commands[0]
        trims = all(each[:1] in (["tr"], ["xargs"], ["head"]) and "-c" not in each for each in commands[1:])
        if len(words) < 2 or words[0] not in ("cat", "head", "jq") or not trims:
            return UNKNOWN
        document = self._file(words[-1])
        if not document:
            return UNKNOWN
        text = strip(document.slice())
        if words[0] == "jq":
            key = re.escape(words[-2].rpartition(".")[2])
            values = list(re.finditer(rf'"{key}"\s*:\s*"([^"]*)"', text))
            return group(values[0], 1) if len(values) == 1 else UNKNOWN
        if count := re.search(r" -c ?(\d{1,4})\b", " ".join(words)):
            return cut(text, 0, int(count[1]))
        return strip(split("\n", text)[0]) if words[0] == "head" else text

    def _file(self, path: str) -> Document | None:
        """A script runs from its own folder or one above it, and often finds that folder at run time."""
        known, folder = path.rpartition(UNKNOWN)[2].lstrip("/"), self.draft.folder
        while known:
            if document := self.draft.read(posixpath.normpath(posixpath.join(folder, known))):
                return document
            if not folder:
                break
            folder = posixpath.dirname(folder)
        return None


class _Clone:
    def __init__(self, url: str) -> None:
        self.url = url
        self.fetched = ""
        self.pin: object = None


def _arguments(words: list[str]) -> tuple[dict[str, str], list[str]]:
    options: dict[str, str] = {}
    plain = []
    rest = iter(words)
    for word in rest:
        name = word.partition("=")[0]
        if not word.startswith("-"):
            plain.append(word)
        elif name != word:
            options[name] = cut(word, len(name) + 1)
        elif re.fullmatch(_CLONE_VALUE_OPTIONS, word) or word == "-B":
            options[name] = next(rest, "")
    return options, plain
