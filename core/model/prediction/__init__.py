"""A fitted model at new inputs."""
