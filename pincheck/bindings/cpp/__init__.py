"""Enough of C and C++ to follow the code that fills a module, whichever binder it uses."""
