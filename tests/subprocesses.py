"""Runs Python programs in a child process, for tests that set resource limits or environment variables."""

import os
import subprocess
import sys

_TIMEOUT_SECONDS = 300


def run_python(program, *arguments, **environment):
    """Run the source code `program` with extra `environment` variables, and return the `CompletedProcess`."""
    command = [sys.executable, "-c", program, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | environment, timeout=_TIMEOUT_SECONDS
    )
