"""`fit`, and what least squares says about a line and its points."""
