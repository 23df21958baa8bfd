"""The camera and its projection. Scene coordinates span the cube from −1 to 1."""

import math
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from core.arrays import Floats

# The box's height relative to its width.
_HEIGHT = 0.8
# The largest change of aspect ratio allowed to fill the plot area.
_MAX_STRETCH = 1.35
# A plane counts as edge-on below this cosine between its normal and the view direction.
_MIN_COSINE = 0.25


@dataclass(frozen=True)
class Camera:
    """Angles are in degrees."""

    azimuth: float = -32.0
    elevation: float = 22.0
    zoom: float = 1.0

    @classmethod
    def remembered(cls, values: list[object], default: "Camera") -> "Camera":
        """The camera saved by `as_list`, or `default` if `values` are invalid."""
        numbers = [float(v) for v in values if isinstance(v, int | float) and abs(v) < 1e6]
        return cls(*numbers).moved() if len(numbers) == len(values) == 3 else default

    def facing(self, slopes: Floats) -> "Camera":
        """This camera, rotated if needed so that a plane with these slopes is not seen edge-on."""
        normal = np.append(-slopes, 1) / math.hypot(*slopes, 1)
        for turn in (0, -30, 65, 90):
            towards = Projection(rotated := self.moved(turn), QRectF()).towards
            if abs(normal @ towards) > _MIN_COSINE * np.linalg.norm(towards):
                return rotated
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
    """An orthographic projection that fits the box into `area` at any azimuth."""

    def __init__(self, camera: Camera, area: QRectF) -> None:
        turn, tilt = math.radians(camera.azimuth), math.radians(camera.elevation)
        right = np.array([math.cos(turn), -math.sin(turn), 0])
        forward = np.array([math.sin(turn), math.cos(turn), 0])
        up = forward * math.sin(tilt) + [0, 0, _HEIGHT * math.cos(tilt)]
        # The direction towards the camera.
        self.towards: Floats = -forward * math.cos(tilt) + [0, 0, math.sin(tilt) / _HEIGHT]
        x_scale = max(area.width(), 20) / 2 / math.sqrt(2)
        y_scale = max(area.height(), 20) / 2 / (math.sqrt(2) * abs(math.sin(tilt)) + up[2])
        x_scale, y_scale = (
            min(x_scale, _MAX_STRETCH * y_scale),
            min(y_scale, _MAX_STRETCH * x_scale),
        )
        self._matrix = camera.zoom * np.column_stack([x_scale * right, -y_scale * up])
        self.centre = np.array([area.center().x(), area.center().y()])

    def __call__(self, points: Floats) -> Floats:
        return np.asarray(points @ self._matrix + self.centre)

    def closeness(self, points: Floats) -> Floats:
        return np.asarray(points @ (self.towards * [1, 1, _HEIGHT**2]))
