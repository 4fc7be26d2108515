"""The project's folder and its `[tool.pincheck]` table."""

from pincheck.settings.reading import load
from pincheck.settings.recording import record_accepted
from pincheck.settings.root import Place, locate

__all__ = ["Place", "load", "locate", "record_accepted"]
