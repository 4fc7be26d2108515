"""CMake's FetchContent, ExternalProject and CPM."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise, takewhile

from msgspec.structs import replace

from pincheck.bindings.syntax import parse as parse_syntax
from pincheck.bindings.syntax import parts, walk
from pincheck.pins.address import address_pin, git_pin, repository_of
from pincheck.pins.located import UNKNOWN, Document, cut, group, join, split, strip, substitute
from pincheck.pins.manifest import Draft

_HOSTS = {"gh": "github.com", "gl": "gitlab.com", "bb": "bitbucket.org"}
_CPM_KEYS = {"GITHUB_REPOSITORY": "gh", "GITLAB_REPOSITORY": "gl", "BITBUCKET_REPOSITORY": "bb"}
_LONGEST_LIST = 500
_FETCHES = r"fetchcontent_(?:declare|populate)|externalproject_add|cpm(?:add|find|declare)package"


def parse(document: Document, draft: Draft) -> None:
    variables = {"CMAKE_SOURCE_DIR": "/", "PROJECT_SOURCE_DIR": "/"}
    entered = {document.path}
    # A file sees the variables of the lists above it.
    folders = draft.folder.split("/") if draft.folder else []
    for depth in range(len(folders) + 1):
        path = posixpath.join(*folders[:depth], "CMakeLists.txt")
        if "${" in document.text and path not in entered and (above := draft.read(path)):
            entered.add(path)
            for _ in _commands(above, variables, draft, entered):
                pass
    for name, words in _commands(document, variables, draft, entered):
        with draft.reading(words[0]):
            _read_fetch(name, words, draft)
    draft.manifest.pins = list({(pin.span, pin.identity): pin for pin in draft.manifest.pins}.values())


def _read_fetch(name: str, words: list[str], draft: Draft) -> None:
    given = dict(reversed(list(pairwise(words))))
    url, revision = given.get("GIT_REPOSITORY", ""), given.get("GIT_TAG", "")
    for key, host in _CPM_KEYS.items():
        url = join([f"https://{_HOSTS[host]}/", given[key]]) if key in given else url
    if name.startswith("cpm"):
        version = given.get("VERSION", "")
        if short := re.fullmatch(r"(?:(gh|gl|bb):)?([^#@]+/[^#@]+)(?:@([^#]+))?(?:#([^@]+))?(?:@.*)?", words[0]):
            url = join([f"https://{_HOSTS[short[1]]}/" if short[1] else "", group(short, 2)])
            version, revision = group(short, 3), group(short, 4)
        revision = revision or (join(["v", version]) if version else "")
    elif not re.fullmatch(_FETCHES, name) and not revision:
        return
    if url:
        pin = git_pin("", url, cut(revision, len("origin/") * revision.startswith("origin/")))
    elif "://" not in given.get("URL", "") or not repository_of(pin := address_pin("", given["URL"])):
        return
    patches = [_path(word, draft) for word in words if word.endswith((".patch", ".diff"))]
    draft.add(replace(pin, patches=tuple(patches)))


def _commands(
    document: Document, variables: dict[str, str], draft: Draft, entered: set[str]
) -> Iterator[tuple[str, list[str]]]:
    """The file's commands, less those that only set variables."""
    here = "/" + posixpath.dirname(document.path)

    def value(match: re.Match[str]) -> str:
        return here if re.fullmatch("CMAKE_CURRENT_(LIST|SOURCE)_DIR", match[1]) else variables.get(match[1], UNKNOWN)

    # One byte for each character, so that the parser's offsets are the text's.
    for node in walk(parse_syntax("cmake", document.text.encode("ascii", "replace")), ("normal_command",)):
        if node.type != "normal_command" or len(parts(node)) != 2:
            continue
        head, arguments = parts(node)
        name = document.text[head.start_byte : head.end_byte].lower()
        words: list[str] = []
        for each in parts(arguments):
            written = document.slice(each.start_byte, each.end_byte)
            word = substitute(r"\$(?:ENV)?\{([^{}]*)\}", value, strip(written, '"'))
            words += [word] if written.startswith('"') else filter(None, split(";", word)[:_LONGEST_LIST])
        if not words:
            continue
        if name == "set" and len(words) > 1:
            # An override from the environment or the cache leaves the written value as the pin.
            if words[0] not in variables or (UNKNOWN not in words[1] and "CACHE" not in words):
                variables[str(words[0])] = _listed(takewhile(lambda w: w not in ("CACHE", "PARENT_SCOPE"), words[1:]))
            # Another arm of an `if` may set these arguments again before they are used.
            if "GIT_TAG" in words[1:]:
                yield name, words
        elif name == "list" and len(words) > 2 and words[0] == "APPEND":
            if (before := variables.get(words[1], "")).count(";") < _LONGEST_LIST:
                variables[str(words[1])] = _listed(filter(None, [before, *words[2:]]))
        elif name == "file" and len(words) > 2 and words[0] in ("READ", "STRINGS"):
            file = draft.read(_path(posixpath.join(here, words[1]), draft))
            variables[str(words[2])] = strip(file.slice()) if file else UNKNOWN
        elif name == "string" and len(words) == 3 and words[0] == "STRIP":
            variables[str(words[2])] = strip(words[1])
        elif name == "include":
            path = _path(posixpath.join(here, words[0]), draft)
            if path.endswith(".cmake") and path not in entered and (included := draft.read(path)):
                entered.add(path)
                for _ in _commands(included, variables, draft, entered):
                    pass
        else:
            yield name, words


def _listed(words: Iterable[str]) -> str:
    return join([part for word in words for part in (";", word)][1:])


def _path(word: str, draft: Draft) -> str:
    return (
        posixpath.normpath(word.lstrip("/"))
        if word.startswith("/")
        else draft.beside(word.rpartition(UNKNOWN + "/")[2])
    )
