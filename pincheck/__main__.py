"""`python -m pincheck`."""

import os
import sys

# `-m` puts the checked project first on the path, where its `json.py` would be run in place of Python's.
if sys.path and sys.path[0] == os.getcwd():
    del sys.path[0]

from pincheck.cli import main

if __name__ == "__main__":
    sys.exit(main())
