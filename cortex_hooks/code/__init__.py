"""The code index as commands, tools and the wakeup present it."""
