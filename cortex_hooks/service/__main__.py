"""``python -m cortex_hooks.service HOME SOCKET_FD LOCK_FD``, as the launcher starts it."""

import importlib
import sys
from pathlib import Path

# sqlite-utils imports numpy if it can, which is a fifth of the wait for the day's first answer.
sys.modules["numpy"] = None  # type: ignore[assignment]
importlib.import_module("sqlite_utils")
del sys.modules["numpy"]

from cortex_hooks.service.server import run  # noqa: E402

run(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
