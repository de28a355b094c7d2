"""Why hooks don't work: read the settings and the scripts, and name each fault."""
