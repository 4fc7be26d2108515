"""Searches of a provider's text, recorded so that an edit of the project spoils only those that it can change."""

from pincheck.api.provider import Provider
from pincheck.flow.memo import LEDGER, SEARCHED


def search(provider: Provider, word: str, pattern: str) -> list[str]:
    """A match can only come with a statement that holds the word, and only go with an edit of its own file."""
    paths = provider.search(word, pattern)
    if provider.is_project:
        LEDGER.note(SEARCHED, "")
        LEDGER.note(SEARCHED, word)
        for path in paths:
            LEDGER.note(path, "")
    return paths
