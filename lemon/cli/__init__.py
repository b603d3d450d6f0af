"""The `lemon` command."""
