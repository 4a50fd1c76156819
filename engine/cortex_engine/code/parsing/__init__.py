"""From the bytes of one file to its facts. Nothing here knows of other files."""
