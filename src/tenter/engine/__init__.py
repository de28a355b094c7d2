"""Event, deciders, one merged reply, observers."""
