"""SQL text to effects. Only `script` is imported from outside: it loads sqlglot when it must."""
