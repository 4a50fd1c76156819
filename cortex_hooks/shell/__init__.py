"""From a command line to a code query, and from that to the text that replaces its output."""
