"""What the client's settings should hold, and merging that in."""
