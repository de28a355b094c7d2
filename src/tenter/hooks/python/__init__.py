"""Users' own hooks. They run in a process of their own, where they can harm no other hook."""
