"""The robust estimators, Theil-Sen and least absolute deviations, and their algorithms."""
