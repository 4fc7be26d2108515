"""The project's past: how its pins moved, and which pin each call was written for."""
