"""Least squares in constant memory: mergeable sums and rolling windows."""
