"""Finds which revision of each dependency a project means, without running any of its files."""
