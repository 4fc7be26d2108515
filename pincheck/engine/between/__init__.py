"""Breaks between pinned packages: the same checks, with a dependency as the caller."""
