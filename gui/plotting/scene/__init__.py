"""A 3-D scene projected onto a 2-D canvas with QPainter, so it needs no OpenGL."""

from gui.plotting.scene.camera import Camera
from gui.plotting.scene.items import Dots, Lines, Surface
from gui.plotting.scene.view import Scene

__all__ = ["Camera", "Dots", "Lines", "Scene", "Surface"]
