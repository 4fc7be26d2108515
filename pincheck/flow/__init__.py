"""One evaluator over lowered code: what a value is, where it came from, and what a call does with its arguments.

Its modules call one another, so they import each other as modules.
"""
