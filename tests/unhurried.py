"""The hooks' entry point with a late deadline, so that a busy machine fails no test."""

import sys

sys.path.append(__file__.rpartition("/")[0] + "/../hooks")

from cortex_launcher import hook

hook._PATIENCE, hook._USUAL_PATIENCE = {}, 20
hook.main(sys.argv[1:])
