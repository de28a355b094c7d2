"""The deciders and observers, behind the interface that users' own hooks have."""
