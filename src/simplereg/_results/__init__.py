"""The base classes of results, shared by all four estimators."""
