"""Where build files put compiled modules: a module for each build system. None of them is run."""
