"""The summary of the rows, and the least-squares minimum that it holds."""
