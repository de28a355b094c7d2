"""Tool call -> effects. No policy lives here."""
