"""One brain for several machines: tokens, the server's side and the client's, and moving house."""
