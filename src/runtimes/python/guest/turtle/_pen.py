"""A turtle's pen and the form of its shape."""

import math

from ._navigator import TNavigator, TurtleGraphicsError
from ._screen import TurtleScreen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_SPEEDS = {"fastest": 0, "fast": 10, "normal": 6, "slow": 3, "slowest": 1}
FIRST_PEN: dict[str, Any] = {
    "shown": True,
    "pendown": True,
    "pencolor": "black",
    "fillcolor": "black",
    "pensize": 1,
    "speed": 3,
    "resizemode": "noresize",
    "stretchfactor": (1.0, 1.0),
    "shearfactor": 0.0,
    "outline": 1,
    "tilt": 0.0,
}


class TPen(TNavigator):
    screen: TurtleScreen
    # Never changed in place, so that `undo` can keep the old one.
    _settings: dict[str, Any] = FIRST_PEN
    # From the shape's own points to those that are shown. `shapetransform` sets it exactly, and the rest by its parts.
    _matrix = 1.0, 0.0, 0.0, 1.0

    def _change(self, **changes: Any) -> None:
        self._settings = settings = self._settings | changes
        if changes.keys() & {"stretchfactor", "shearfactor", "tilt"}:
            (wide, long), shear = settings["stretchfactor"], settings["shearfactor"]
            sin, cos = math.sin(settings["tilt"]), math.cos(settings["tilt"])
            self._matrix = wide * cos, long * (shear * cos + sin), -wide * sin, long * (cos - shear * sin)

    def pen(self, pen: dict[str, Any] | None = None, **pendict: Any) -> dict[str, Any] | None:
        """Set several of the pen's settings at once, or give them all."""
        changes = (pen or {}) | pendict
        if not changes:
            return dict(self._settings)
        for name, value in changes.items():
            if name not in FIRST_PEN:
                raise KeyError(name)
            if name.endswith("color"):
                changes[name] = self.screen._color_name((value,))
            elif name == "stretchfactor" and isinstance(value, int | float):
                changes[name] = value, value
        self._change(**changes)
        return None

    def pendown(self) -> None:
        """Draw while moving."""
        if not self._settings["pendown"]:
            self._change(pendown=True)

    def penup(self) -> None:
        """Move without drawing."""
        if self._settings["pendown"]:
            self._change(pendown=False)

    def isdown(self) -> bool:
        """Whether the turtle draws as it moves."""
        return self._settings["pendown"]

    def pensize(self, width: float | None = None) -> Any:
        """Set the thickness of lines, or give it."""
        return self._settings["pensize"] if width is None else self._change(pensize=width)

    def speed(self, speed: Any = None) -> Any:
        """Set the speed, from 1 to 10, or 0 for no animation. Or give it."""
        if speed is None:
            return self._settings["speed"]
        return self._change(speed=_SPEEDS[speed] if speed in _SPEEDS else round(speed) if 0.5 < speed < 10.5 else 0)

    def pencolor(self, *args: Any) -> Any:
        """Set the colour of lines, or give it."""
        return self._color("pencolor", args)

    def fillcolor(self, *args: Any) -> Any:
        """Set the colour of fills, or give it."""
        return self._color("fillcolor", args)

    def _color(self, which: str, args: tuple[Any, ...]) -> Any:
        if not args:
            return self.screen._color_value(self._settings[which])
        name = self.screen._color_name(args)
        return None if name == self._settings[which] else self._change(**{which: name})

    def color(self, *args: Any) -> Any:
        """Set the colours of lines and fills, to one colour or to two. Or give them."""
        if not args:
            return self.pencolor(), self.fillcolor()
        line, fill = ((args[0],), (args[1],)) if len(args) == 2 else (args, args)
        return self._change(pencolor=self.screen._color_name(line), fillcolor=self.screen._color_name(fill))

    def showturtle(self) -> None:
        """Make the turtle itself visible."""
        self._change(shown=True)

    def hideturtle(self) -> None:
        """Make the turtle itself invisible."""
        self._change(shown=False)

    def isvisible(self) -> bool:
        """Whether the turtle itself is shown."""
        return self._settings["shown"]

    def resizemode(self, rmode: str | None = None) -> str | None:
        """Size the shape by `shapesize` ("user"), by the pen ("auto") or not at all ("noresize")."""
        if rmode is None:
            return self._settings["resizemode"]
        return self._change(resizemode=rmode.lower()) if rmode.lower() in ("auto", "user", "noresize") else None

    def shapesize(
        self, stretch_wid: float | None = None, stretch_len: float | None = None, outline: float | None = None
    ) -> Any:
        """Stretch the shape across and along its heading, and set its outline's width. Or give the three."""
        wide, long = self._settings["stretchfactor"]
        if stretch_wid is None and stretch_len is None and outline is None:
            return wide, long, self._settings["outline"]
        if stretch_wid == 0 or stretch_len == 0:
            raise TurtleGraphicsError("stretch_wid/stretch_len must not be zero")
        stretch = stretch_wid or wide, stretch_len or stretch_wid or long
        width = self._settings["outline"] if outline is None else outline
        return self._change(resizemode="user", stretchfactor=stretch, outline=width)

    def shearfactor(self, shear: float | None = None) -> float | None:
        """Slant the shape, or give the tangent of its slant."""
        return self._settings["shearfactor"] if shear is None else self._change(resizemode="user", shearfactor=shear)

    def tiltangle(self, angle: float | None = None) -> Any:
        """Set the angle between the shape and the heading, or give it."""
        sign = 1 if self._is_logo else -1
        if angle is None:
            return (sign * math.degrees(self._settings["tilt"])) % 360.0 / self._in_degrees(1)
        return self._change(resizemode="user", tilt=math.radians(self._in_degrees(sign * angle)) % math.tau)

    def tilt(self, angle: float) -> None:
        """Turn the shape, and not the heading."""
        self.tiltangle(angle + self.tiltangle())

    def shapetransform(
        self, t11: float | None = None, t12: float | None = None, t21: float | None = None, t22: float | None = None
    ) -> tuple[float, float, float, float] | None:
        """Set the matrix that transforms the shape, or give it."""
        given = t11, t12, t21, t22
        if given == (None,) * 4:
            return self._matrix
        a, b, c, d = (old if new is None else new for old, new in zip(self._matrix, given, strict=True))
        if a * d == b * c:
            raise TurtleGraphicsError("Bad shape transform matrix: must not be singular")
        tilt = math.atan2(-c, a) % math.tau
        sin, cos = math.sin(tilt), math.cos(tilt)
        long = sin * b + cos * d
        stretch, shear = (cos * a - sin * c, long), (cos * b - sin * d) / long
        self._change(resizemode="user", stretchfactor=stretch, shearfactor=shear, tilt=tilt)
        self._matrix = a, b, c, d
        return None

    pd = down = pendown
    pu = up = penup
    width = pensize
    st = showturtle
    ht = hideturtle
    turtlesize = shapesize
