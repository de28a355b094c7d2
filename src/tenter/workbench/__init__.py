"""Tools for any hook, whoever wrote it: simulate, test, doctor and replay."""
