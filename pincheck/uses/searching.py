"""Searches of a provider's text, recorded so that an edit of the project spoils only those that it can change."""

from pincheck.api.provider import Provider
from pincheck.flow.bits import SEARCHED
from pincheck.flow.memo import LEDGER


def search(provider: Provider, word: str, pattern: str) -> list[str]:
    return _noted(provider, word, provider.search(word, pattern))


def is_written(provider: Provider, word: str, pattern: str) -> bool:
    """Whether any file matches. That rests on the first which does, so an edit of the others spoils nothing."""
    path = provider.first_match(word, pattern)
    return bool(_noted(provider, word, [path] if path else []))


def _noted(provider: Provider, word: str, paths: list[str]) -> list[str]:
    """A match can only come with a statement that holds the word, and only go with an edit of its own file."""
    if provider.is_project:
        LEDGER.note(SEARCHED, "")
        LEDGER.note(SEARCHED, word)
        for path in paths:
            LEDGER.note(path, "")
    return paths
