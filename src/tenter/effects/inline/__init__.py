"""Python and JavaScript to effects: one walk of the code, and a table of each one's library."""
