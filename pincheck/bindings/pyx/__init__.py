"""One Cython file, read by Cython's own parser."""
