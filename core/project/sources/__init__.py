"""Where documents and new rows come from."""
