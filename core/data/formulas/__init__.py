"""Formula columns. A formula is parsed into a tree and evaluated with NumPy, never run as code."""
