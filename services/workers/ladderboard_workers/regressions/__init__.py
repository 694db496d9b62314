"""Comparing two revisions, and all that a schedule does with that."""
