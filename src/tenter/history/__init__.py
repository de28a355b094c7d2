"""What the agent did: the audit log, its report and export, and undo."""
