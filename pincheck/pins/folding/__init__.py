"""Constant folding of `setup.py` and Starlark. It walks the syntax tree: none of the file's code ever runs."""
