"""Whether pincheck has the process to itself, and so may change what a library's host would notice."""

is_ours = False
