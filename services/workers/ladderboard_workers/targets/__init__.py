"""Targets build a variant and call it."""
