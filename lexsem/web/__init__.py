"""The explorer web page and its JSON API, built on lexsem's public API. This package needs the `web` extra."""

import importlib.util

from lexsem.errors import UsageError, format_missing_extra

if not all(map(importlib.util.find_spec, ("fastapi", "uvicorn"))):
    raise UsageError(format_missing_extra("FastAPI and uvicorn", "web"))
