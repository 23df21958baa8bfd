"""A 3-D scene projected onto a 2-D canvas with QPainter, so it needs no OpenGL."""

from gui.plots.scene.camera import Camera
from gui.plots.scene.things import Dots, Lines, Surface
from gui.plots.scene.view import Scene

__all__ = ["Camera", "Dots", "Lines", "Scene", "Surface"]
