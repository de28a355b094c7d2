"""`tenter.toml` as typed data. The JSON Schema comes from the same types."""
