"""Whether a rule applies at one revision of its package."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

import msgspec
from msgspec import Struct

from pincheck import cache
from pincheck.model.text import decode
from pincheck.model.tree import Tree
from pincheck.rules.schema import Applies, Rule, each


class Edition(Struct, frozen=True):
    """What is known of a revision."""

    version: str = ""
    tree: Tree | None = None
    contains: Callable[[str], bool] | None = None
    """For a commit, whether it descends from another."""


def holds(applies: Applies, edition: Edition) -> bool | None:
    """Text decides where it can be read, else ancestry, else the version. None if none of those given can tell."""
    tests = [
        test
        for test, is_given in (
            (_by_text, applies.files),
            (_by_ancestry, applies.since or applies.before),
            (_by_version, applies.version),
        )
        if is_given
    ]
    answers = (test(applies, edition) for test in tests)
    return next((answer for answer in answers if answer is not None), None if tests else True)


def label(rule: Rule) -> str:
    """Names the rule and its test, so that a snapshot's answer does not outlast an edit. Empty if it has no test."""
    applies = rule.applies
    is_tested = applies.files or applies.since or applies.before or applies.version
    return f"{rule.id} #{cache.digest(msgspec.json.encode(applies))[:8]}" if is_tested else ""


def matching(tree: Tree, patterns: Iterable[str]) -> list[str]:
    """A pattern matches the end of a path, so it serves a wheel, a repository and a monorepo alike."""
    found: dict[str, None] = {}
    for pattern in patterns:
        ending = pattern.rpartition("*")[2]
        paths = (path for path in tree.paths() if path.endswith(ending))
        found |= dict.fromkeys(sorted(path for path in paths if fnmatchcase(f"/{path}", f"*/{pattern}")))
    return list(found)


def _by_text(applies: Applies, edition: Edition) -> bool | None:
    if (tree := edition.tree) is None:
        return None
    paths = matching(tree, each(applies.files))
    if not paths:
        return None
    tree.prefetch(paths)
    texts = [squeezed(decode(tree.read(path))) for path in paths]

    def is_there(wanted: str) -> bool:
        return any(squeezed(wanted) in text for text in texts)

    return all(map(is_there, each(applies.has))) and not any(map(is_there, each(applies.lacks)))


def squeezed(text: str) -> str:
    """Formatters change spaces and quotes."""
    return "".join(text.replace("'", '"').split())


def _by_ancestry(applies: Applies, edition: Edition) -> bool | None:
    if (contains := edition.contains) is None:
        return None
    since, before = each(applies.since), each(applies.before)
    return (not since or any(map(contains, since))) and not any(map(contains, before))


def _by_version(applies: Applies, edition: Edition) -> bool | None:
    from packaging.specifiers import SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        return SpecifierSet(applies.version).contains(Version(edition.version).base_version)
    except InvalidVersion:
        return None
