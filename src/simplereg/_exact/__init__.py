"""Exact arithmetic on validated floats and integers. Nothing here checks an input type."""
