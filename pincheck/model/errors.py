"""The one way to say that pincheck could not look."""


class NoVerdictError(Exception):
    """Ends in exit 2. The message names the file or pin, the cause and the next step."""
