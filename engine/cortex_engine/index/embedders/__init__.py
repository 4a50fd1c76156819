"""Embedding models: one interface, a file for each way of running one."""
