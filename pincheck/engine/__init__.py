"""One run, from a project's files to its report."""
