"""The only code that speaks HTTP."""

from pincheck.model.address import redact

__all__ = ["redact"]
