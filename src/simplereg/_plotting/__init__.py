"""Plots with matplotlib. This package is imported on first use."""
