"""The project around a call: its root, trust, config, git state, snapshots and stored state."""
