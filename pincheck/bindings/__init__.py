"""The APIs of compiled modules and C headers, read from their source. Start at `find` and `headers`."""
