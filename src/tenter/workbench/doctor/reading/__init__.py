"""Read a hook's code without running it, into a trace of what it would do."""
