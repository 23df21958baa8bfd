"""The canvas, markers and 3-D scene that plots are built from."""
