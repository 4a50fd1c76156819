"""Which notes fit a request: signals, the gate, search and the wakeup."""
