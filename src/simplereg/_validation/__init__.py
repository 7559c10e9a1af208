"""User input to validated points. No other package checks the type of an input."""
