"""The only code that speaks HTTP. Import `client` late: a warm run needs none of it."""

from pincheck.model.address import redact

__all__ = ["redact"]
