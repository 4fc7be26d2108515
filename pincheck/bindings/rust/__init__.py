"""Enough of Rust to read the items of a crate."""
