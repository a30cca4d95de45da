"""Turns one source into C."""
