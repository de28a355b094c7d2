"""Bash text -> effects. Nothing is run: the syntax is walked with the state that a shell has."""
