"""The uses that code makes of pinned packages, each with what the evaluator found for it."""
