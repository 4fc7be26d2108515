"""Finds modules and the statements that bind their names, lazily and across trees."""
