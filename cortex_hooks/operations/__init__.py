"""What the engine can be asked to do, by a command or over TCP. Each returns JSON."""
