"""The judgements: each takes settings or a trace, and yields findings."""
