"""A map of the code: symbols, imports and calls, and the questions that they answer."""
