"""The `bearing` command."""
