"""The client's events, replies and settings as typed data. Only here is its JSON spelled."""
