"""The team's own rules on tool calls and prompts."""
