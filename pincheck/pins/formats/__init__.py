"""A module for each format. Each has `parse(document, draft)`, which notes what one file says."""
