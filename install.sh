#!/bin/sh
# Install or upgrade Cortex from this checkout. Options go to `cortex install`.
set -eu
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)

case "${1:-}" in -h | --help)
    cat <<'END'
Usage: ./install.sh [--scope user|project|local] [--no-allow] [--no-statusline]

Builds Cortex's own environment, links ~/.local/bin/cortex, fetches the model and wires Claude
Code. Run it again to upgrade. It needs Python 3.11 or newer; CORTEX_PYTHON chooses which.

  --scope          whose settings to change (default: user)
  --no-allow       let Claude Code ask before each use of a memory tool
  --no-statusline  leave the status line as it is
END
    exit 0 ;;
esac

if ! python=$(sh "$here/plugin/scripts/find-python"); then
    echo "install.sh: Cortex needs Python 3.11 or newer. Install it, or name one in CORTEX_PYTHON." >&2
    exit 1
fi
exec "$python" -IBS "$here/hooks/cortex_launcher/run.py" --module environment "$@"
