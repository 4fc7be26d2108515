"""Addresses without their secrets."""

import re

# Greedy up to the last `@` before the path, because people leave `@` in passwords unescaped.
_USER = r"(?i)(?<=://)(?!git@[^@/\s]*(?:[/\s]|$))(?:[^/\s]*@|[^/\s:@\[]*:(?!\d*/)[^\s@]*@)"
_QUERY = r"(?i)([?&][\w.-]*(?:token|secret|password|signature|sig|key|credential|auth)[\w.-]*=)[^&#\s'\"]+"


def redact(text: str) -> str:
    """The text without the credentials of any address in it. The customary `git@` of SSH is no secret."""
    if "@" in text:
        text = re.sub(_USER, "", text)
    return re.sub(_QUERY, r"\1***", text) if "?" in text else text
