"""``python -m cortex_hooks.service HOME SOCKET_FD LOCK_FD``, as the launcher starts it."""

import sys
from pathlib import Path

from cortex_hooks.service.server import run

run(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
