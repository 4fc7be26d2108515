"""Trees of files, and the source that each pin stands for."""
