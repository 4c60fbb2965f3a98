"""Runs the command line, as `python -m lexsem`."""

import sys

from lexsem.cli import main

sys.exit(main())
