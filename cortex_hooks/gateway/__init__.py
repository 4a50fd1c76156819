"""`cortex serve`: the dashboard and its API over TCP, in front of the engine's Unix socket."""
