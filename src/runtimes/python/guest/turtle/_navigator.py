"""Where a turtle is and which way it faces. The arithmetic gives CPython's results to the last digit."""

import math
from _collections_abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self


class TurtleGraphicsError(Exception):
    """A turtle or a screen was asked for something that it does not have."""

    __module__ = "turtle"


class Terminator(Exception):
    """The screen has been closed."""

    __module__ = "turtle"


class Vec2D(tuple[float, float]):
    """A pair that adds, subtracts, scales and rotates. The product of two is their inner product."""

    __module__ = "turtle"

    def __new__(cls, x: float, y: float) -> Self:
        return tuple.__new__(cls, (x, y))

    def __getnewargs__(self) -> tuple[float, float]:
        return self[0], self[1]

    def __add__(self, other: Any) -> Any:
        return Vec2D(self[0] + other[0], self[1] + other[1])

    def __sub__(self, other: Any) -> Vec2D:
        return Vec2D(self[0] - other[0], self[1] - other[1])

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Vec2D):
            return self[0] * other[0] + self[1] * other[1]
        return Vec2D(self[0] * other, self[1] * other)

    def __rmul__(self, other: Any) -> Any:
        return self * other if isinstance(other, int | float) else NotImplemented

    def __neg__(self) -> Vec2D:
        return Vec2D(-self[0], -self[1])

    def __abs__(self) -> float:
        return math.hypot(self[0], self[1])

    def rotate(self, angle: float) -> Vec2D:
        """Turned anticlockwise by that many degrees."""
        x, y = self
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        return Vec2D(x * cos - y * sin, y * cos + x * sin)

    def __repr__(self) -> str:
        return f"({self[0]:.2f},{self[1]:.2f})"


class TNavigator:
    """A turtle that moves and draws nothing."""

    def __init__(self, mode: str = "standard") -> None:
        self._is_logo = mode == "logo"
        self._full_circle = 360.0
        TNavigator.reset(self)

    def reset(self) -> None:
        self._position = Vec2D(0.0, 0.0)
        self._orient = Vec2D(0.0, 1.0) if self._is_logo else Vec2D(1.0, 0.0)

    # A turtle that draws overrides these three.

    def _goto(self, end: Vec2D) -> None:
        self._position = end

    def _rotate(self, angle: float) -> None:
        self._orient = self._orient.rotate(self._in_degrees(angle))

    def _as_one_action(self, action: Callable[[], None]) -> None:
        action()

    def _in_degrees(self, angle: float) -> float:
        return angle * (360 / self._full_circle)

    def _angle_of(self, direction: Vec2D) -> float:
        degrees = round(math.degrees(math.atan2(direction[1], direction[0])), 10) % 360.0
        angle = degrees / (360 / self._full_circle)
        return (self._full_circle / 4.0 - angle if self._is_logo else angle) % self._full_circle

    def _offset_of(self, x: Any, y: float | None) -> Vec2D:
        if y is None and isinstance(x, TNavigator):
            return x._position - self._position
        return (Vec2D(*x) if y is None else Vec2D(x, y)) - self._position

    def degrees(self, fullcircle: float = 360.0) -> None:
        """Measure angles so that a whole turn is `fullcircle`."""
        self._full_circle = fullcircle

    def radians(self) -> None:
        """Measure angles in radians."""
        self._full_circle = math.tau

    def forward(self, distance: float) -> None:
        """Move the way that the turtle faces."""
        self._goto(self._position + self._orient * distance)

    def back(self, distance: float) -> None:
        """Move backwards, without turning."""
        self._goto(self._position + self._orient * -distance)

    def left(self, angle: float) -> None:
        """Turn anticlockwise."""
        self._rotate(angle)

    def right(self, angle: float) -> None:
        """Turn clockwise."""
        self._rotate(-angle)

    def goto(self, x: Any, y: float | None = None) -> None:
        """Move to a point, given as two numbers or as a pair, without turning."""
        self._goto(Vec2D(*x) if y is None else Vec2D(x, y))

    def teleport(self, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        """Jump to a point, drawing no line."""
        self._position = Vec2D(self._position[0] if x is None else x, self._position[1] if y is None else y)

    def setx(self, x: float) -> None:
        """Move straight across."""
        self._goto(Vec2D(x, self._position[1]))

    def sety(self, y: float) -> None:
        """Move straight up or down."""
        self._goto(Vec2D(self._position[0], y))

    def home(self) -> None:
        """Move to (0, 0), and face the way that the turtle first did."""
        self.goto(0, 0)
        self.setheading(0)

    def setheading(self, to_angle: float) -> None:
        """Face that way, by the shorter turn."""
        turn = (to_angle - self.heading()) * (-1 if self._is_logo else 1)
        half = self._full_circle / 2.0
        self._rotate((turn + half) % self._full_circle - half)

    def circle(self, radius: float, extent: float | None = None, steps: int | None = None) -> None:
        """Draw a circle, or `extent` of one, about a point `radius` to the left. `steps` makes it a polygon."""
        whole = self._full_circle if extent is None else extent
        share = abs(whole) / self._full_circle
        sides = 1 + int(min(11 + abs(radius) / 6.0, 59.0) * share) if steps is None else steps
        turn = 1.0 * whole / sides
        side = 2.0 * radius * math.sin(self._in_degrees(math.radians(turn / 2)))
        if radius < 0:
            side, turn = -side, -turn

        def draw() -> None:
            self._rotate(turn / 2)
            for _ in range(sides):
                self._goto(self._position + self._orient * side)
                self._rotate(turn)
            self._rotate(-turn / 2)

        self._as_one_action(draw)

    def pos(self) -> Vec2D:
        """Where the turtle is."""
        return self._position

    def xcor(self) -> float:
        """How far to the right the turtle is."""
        return self._position[0]

    def ycor(self) -> float:
        """How far up the turtle is."""
        return self._position[1]

    def heading(self) -> float:
        """Which way the turtle faces."""
        return self._angle_of(self._orient)

    def towards(self, x: Any, y: float | None = None) -> float:
        """The heading that points at a point or another turtle."""
        return self._angle_of(self._offset_of(x, y))

    def distance(self, x: Any, y: float | None = None) -> float:
        """How far it is to a point or another turtle."""
        return abs(self._offset_of(x, y))

    fd = forward
    bk = backward = back
    lt = left
    rt = right
    setpos = setposition = goto
    seth = setheading
    position = pos
