"""Renders what a camera sees of a line laser, on a chessboard or across a weld."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from made_sections import Section

_BOARD_PX_A_SQUARE = 64


@dataclass(frozen=True)
class LaserCamera:
    """The work has x across the seam, y along it and z up. The laser lights the plane y = 0."""

    width: int = 1280
    height: int = 1024
    view_mm: float = 48.0
    range_mm: float = 120.0
    angle_deg: float = 35.0
    barrel: float = -0.1
    line_sigma_px: float = 1.8
    noise: float = 1.5

    @property
    def focal_px(self) -> float:
        return self.width * self.range_mm / self.view_mm

    @cached_property
    def axes(self) -> np.ndarray:
        """The camera's right, down and forward."""
        sin, cos = math.sin(math.radians(self.angle_deg)), math.cos(math.radians(self.angle_deg))
        return np.array([[1, 0, 0], [0, -cos, -sin], [0, sin, -cos]])

    @property
    def matrix(self) -> np.ndarray:
        focal = self.focal_px
        return np.array([[focal, 0, self.width / 2], [0, focal, self.height / 2], [0, 0, 1]])

    @property
    def distortion(self) -> np.ndarray:
        return np.array([self.barrel, 0, 0, 0, 0])

    def line_rows(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        """For each column, the row in which it sees this outline."""
        points = np.column_stack((x, 0 * x, z)) @ self.axes.T + (0, 0, self.range_mm)
        pixels = cv2.projectPoints(points, np.zeros(3), np.zeros(3), self.matrix, self.distortion)
        return np.interp(np.arange(self.width), *pixels[0][:, 0].T)

    def _light(self, rows: np.ndarray, peak: float | np.ndarray) -> np.ndarray:
        off = (np.arange(self.height)[:, None] - rows).astype(np.float32) / self.line_sigma_px
        return np.asarray(peak * np.exp(-0.5 * np.minimum(off * off, 50)))

    def _exposed(self, light: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        noise = self.noise * rng.standard_normal(light.shape, np.float32)
        return np.clip(light + noise + 0.5, 0, 255).astype(np.uint8)

    def weld(
        self, section: Section, rng: np.random.Generator, peak: float = 200, harsh: bool = False
    ) -> np.ndarray:
        """`harsh` adds speckle, a gap, a reflection and streaks of spatter."""
        x = np.linspace(-0.6, 0.6, 4 * self.width) * self.view_mm
        rows = self.line_rows(x, np.interp(x, section.x, section.z))
        light = self._light(rows, peak)
        if harsh:
            light *= rng.gamma(25, 1 / 25, light.shape)
            gap = rng.integers(self.width // 10, self.width // 5)
            light[:, gap : gap + 15] = 0
            is_mirrored = np.abs(np.arange(self.width) - rng.uniform(0, self.width)) < 100
            light += self._light(rows + rng.uniform(30, 90), 0.6 * peak * is_mirrored)
            sparks = np.zeros(light.shape, np.uint8)
            for start in rng.uniform(0, (self.width, self.height), (6, 2)):
                end = start + rng.uniform(-300, 300, 2)
                cv2.line(sparks, start.astype(int), end.astype(int), (255,), 2, cv2.LINE_AA)
            light += sparks
        return self._exposed(light + 12, rng)

    def board(
        self,
        corners: tuple[int, int],
        square_mm: float,
        turn_deg: tuple[float, float, float],
        centre_mm: tuple[float, float, float],
        rng: np.random.Generator,
    ) -> np.ndarray:
        """A chessboard on a wide white sheet, turned by a rotation vector about its centre."""
        turn, centre = cv2.Rodrigues(np.radians(turn_deg))[0], np.array(centre_mm)
        origin = self.axes @ centre + (0, 0, self.range_mm)
        to_board = np.linalg.inv(np.column_stack((self.axes @ turn[:, :2], origin)))
        is_white = np.indices((corners[1] + 1, corners[0] + 1)).sum(axis=0) % 2
        sheet = np.kron(is_white, np.ones((_BOARD_PX_A_SQUARE,) * 2)).astype(np.float32)
        sheet = cv2.GaussianBlur(np.pad(sheet, 16, constant_values=1), (0, 0), 1.2)
        scale = _BOARD_PX_A_SQUARE / square_mm
        middle_x, middle_y = (sheet.shape[1] - 1) / 2, (sheet.shape[0] - 1) / 2
        to_sheet = np.array([[scale, 0, middle_x], [0, scale, middle_y], [0, 0, 1]]) @ to_board
        places = cv2.perspectiveTransform(self._rays, to_sheet)
        white = cv2.remap(sheet, *cv2.split(places), cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        x, normal = np.linspace(-0.7, 0.7, 200) * self.view_mm, turn[:, 2]
        rows = self.line_rows(x, (normal @ centre - normal[0] * x) / normal[2])
        return self._exposed(15 + 60 * white + self._light(rows, 120) * (1 + white), rng)

    @cached_property
    def _rays(self) -> np.ndarray:
        pixels = np.indices((self.width, self.height), np.float32).T.reshape(-1, 1, 2)
        rays = cv2.undistortPoints(pixels, self.matrix, self.distortion)
        return rays.reshape(self.height, self.width, 2)

    def calibration_frames(self, rng: np.random.Generator) -> list[np.ndarray]:
        """Of a board with 7x6 inner corners, whose squares are a sixteenth of the view."""
        turns = [(0, 0, 5), (35, 0, -8), (15, 22, 10), (15, -22, 0), (50, 10, 4), (5, -12, -12)]
        places = [(0, 0, 0), (-2, 0, 2), (2, -1, -2), (-2, 1, -1), (2, 0, 1), (0, -2, 3)]
        square_mm = self.view_mm / 16
        return [
            self.board((7, 6), square_mm, turn, (x * square_mm, y * square_mm, z * square_mm), rng)
            for turn, (x, y, z) in zip(turns, places, strict=True)
        ]
