"""The only code that runs git."""

from pincheck.git.objects import Objects, blob_id
from pincheck.git.remote import Remote
from pincheck.git.repository import Commit, Repository, Upstream

__all__ = ["Commit", "Objects", "Remote", "Repository", "Upstream", "blob_id"]
