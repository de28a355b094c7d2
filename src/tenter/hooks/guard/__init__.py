"""The one policy that judges effects: a file for each family of named rules."""
