"""Check that code calls its dependencies the way their pinned revisions expect."""
