"""Running other programs, with deadlines."""
