"""From where the scene is seen. The scene itself is the cube from −1 to 1."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from core.arrays import Floats

# The box is a little lower than it is wide.
_HEIGHT = 0.8
# How far the picture may be stretched to fill its area.
_MOST_STRETCH = 1.35
# The cosine between the line of sight and the normal of a plane that can be made out.
_LEAST_SQUARENESS = 0.25


@dataclass(frozen=True)
class Camera:
    """Angles are in degrees."""

    azimuth: float = -32.0
    elevation: float = 22.0
    zoom: float = 1.0

    @classmethod
    def remembered(cls, values: list[object], default: "Camera") -> "Camera":
        """The camera that `as_list` wrote, or `default` if `values` are anything else."""
        numbers = [float(v) for v in values if isinstance(v, int | float) and abs(v) < 1e6]
        return cls(*numbers).moved() if len(numbers) == len(values) == 3 else default

    def facing(self, slopes: Floats) -> "Camera":
        """This camera or, if it sees a plane of these slopes edge on, the nearest that does not."""
        normal = np.append(-slopes, 1) / math.hypot(*slopes, 1)
        for turn in (0, -30, 65, 90):
            towards = Projection(turned := self.moved(turn), QRectF()).towards
            if abs(normal @ towards) > _LEAST_SQUARENESS * np.linalg.norm(towards):
                return turned
        return self

    def as_list(self) -> list[float]:
        return [self.azimuth, self.elevation, self.zoom]

    def moved(self, turn: float = 0, tilt: float = 0, zoom: float = 1) -> "Camera":
        return Camera(
            (self.azimuth + turn + 180) % 360 - 180,
            min(max(self.elevation + tilt, -89.0), 89.0),
            min(max(self.zoom * zoom, 0.5), 6.0),
        )


class Projection:
    """A parallel projection that fits the box into `area` from whichever side it is seen."""

    def __init__(self, camera: Camera, area: QRectF) -> None:
        turn, tilt = math.radians(camera.azimuth), math.radians(camera.elevation)
        right = np.array([math.cos(turn), -math.sin(turn), 0])
        away = np.array([math.sin(turn), math.cos(turn), 0])
        up = away * math.sin(tilt) + [0, 0, _HEIGHT * math.cos(tilt)]
        # The direction from any point to the eye.
        self.towards: Floats = -away * math.cos(tilt) + [0, 0, math.sin(tilt) / _HEIGHT]
        across = max(area.width(), 20) / 2 / math.sqrt(2)
        down = max(area.height(), 20) / 2 / (math.sqrt(2) * abs(math.sin(tilt)) + up[2])
        across, down = min(across, _MOST_STRETCH * down), min(down, _MOST_STRETCH * across)
        self._matrix = camera.zoom * np.column_stack([across * right, -down * up])
        self.centre = np.array([area.center().x(), area.center().y()])

    def __call__(self, points: Floats) -> Floats:
        return np.asarray(points @ self._matrix + self.centre)

    def nearness(self, points: Floats) -> Floats:
        return np.asarray(points @ (self.towards * [1, 1, _HEIGHT**2]))
