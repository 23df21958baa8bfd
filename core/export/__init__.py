"""Reports, scripts and saved predictions."""
