"""Format, lint, type-check and test what the agent changed."""
