"""A turtle that draws."""

import contextlib
import itertools
import math
from _collections_abc import Callable, Generator
from collections import deque

from ._colors import svg_color
from ._events import Handler, bind
from ._navigator import TurtleGraphicsError, Vec2D
from ._pen import FIRST_PEN, TPen
from ._scene import Font, Item, Line, number, points_text
from ._screen import Screen, TurtleScreen
from ._shapes import Point, Polygon

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

type Reversal = Callable[[], object]

# A line is written anew each time that it grows.
_MAX_LINE_POINTS = 40
# Even a tiny turtle can be hit by a finger.
_MIN_REACH = 12

_stamp_ids = itertools.count(1)


class RawTurtle(TPen):
    """A turtle on a given screen."""

    __module__ = "turtle"

    def __init__(
        self, canvas: Any = None, shape: str = "classic", undobuffersize: int = 1000, visible: bool = True
    ) -> None:
        if not isinstance(canvas, TurtleScreen):
            raise TurtleGraphicsError(f"bad canvas argument {canvas}")
        super().__init__(canvas._mode)
        self.screen = canvas
        self._shape = self._checked_shape(shape)
        self._settings = FIRST_PEN | {"shown": visible}
        self._undo_size: int | None = undobuffersize
        self._poly: list[Vec2D] | None = None
        self._is_making_poly = False
        self._join()

    def _join(self) -> None:
        self._bindings: dict[tuple[str, object], list[Handler]] = {}
        self._forget_drawing()
        self.screen._turtles.append(self)
        self.screen._changed()

    def _forget_drawing(self) -> None:
        self._items: list[Item] = []
        self._stamps: dict[int, Item] = {}
        self._line: Line | None = None
        self._fill: tuple[Item, list[Point]] | None = None
        # Set while several steps make one action for `undo`.
        self._action: list[Reversal] | None = None
        self.setundobuffer(self._undo_size)

    def _checked_shape(self, name: str) -> str:
        if name not in self.screen._shapes:
            raise TurtleGraphicsError(f"There is no shape named {name}")
        return name

    # Undoing.

    def _note(self, reversal: Reversal) -> None:
        if self._action is not None:
            self._action.append(reversal)
        else:
            self._undoable.append([reversal])

    def _as_one_action(self, action: Callable[[], None]) -> None:
        self._action = steps = []
        try:
            action()
        finally:
            self._action = None
            self._undoable.append(steps)
        self.screen._pace()

    def setundobuffer(self, size: int | None) -> None:
        """Set how many actions can be undone, and forget those so far."""
        self._undoable: deque[list[Reversal]] = deque(maxlen=max(size or 0, 0))

    def undobufferentries(self) -> int:
        """How many actions can be undone."""
        return len(self._undoable)

    def undo(self) -> None:
        """Take back the last action."""
        for reversal in reversed(self._undoable.pop() if self._undoable else []):
            reversal()
        self._line = None
        self.screen._pace()

    # Moving.

    def _change(self, **changes: Any) -> None:
        # Found out here, and not when the drawing is shown.
        float(changes.get("pensize", 0))
        before = {"_settings": self._settings, "_matrix": self._matrix}
        super()._change(**changes)
        self._note(lambda: vars(self).update(before))
        self.screen._changed()

    def _animate(self, updates: float, show: Callable[[float], None]) -> None:
        """Shows the fractions of a move or a turn that there are frames for, if Tk would take that many updates."""
        screen = self.screen
        projector = screen._projector
        duration_ms = updates * screen._delay
        frames = math.ceil(duration_ms / projector.frame_ms) if math.isfinite(duration_ms) else 0
        for frame in range(1, frames + 1):
            if not projector.is_animating:
                return
            show(frame / frames)
            screen._changed()
            projector.spend(duration_ms / frames)

    def _is_animated(self) -> bool:
        return self.screen._projector.is_animating and self.screen._tracing == 1 and self._settings["speed"] != 0

    def _finish_step(self) -> None:
        if self._action is None:
            self.screen._pace()
        elif self._is_animated():
            self.screen._changed()
            self.screen._projector.spend(self.screen._delay)

    def _rotate(self, angle: float) -> None:
        start, degrees = self._orient, self._in_degrees(angle)
        end = start.rotate(degrees)
        if self._is_animated():

            def show(fraction: float) -> None:
                self._orient = start.rotate(degrees * fraction)

            self._animate(abs(degrees) // (3 * self._settings["speed"]), show)
        self._orient = end
        self._note(lambda: setattr(self, "_orient", start))
        self._finish_step()

    def _open_line(self) -> Line:
        scene, line = self.screen._scene, self._line
        pen = svg_color(self._settings["pencolor"]) or "none", float(self._settings["pensize"])
        if not line or line.pen != pen or len(line.points) >= _MAX_LINE_POINTS or line not in scene.items:
            line = self._line = scene.add(Line(scene, self._position, *pen))
            self._items.append(line)
        return line

    def _goto(self, end: Vec2D) -> None:
        start = self._position
        # This also refuses what is no number, before anything has changed.
        offset = end - start
        pixels = math.hypot(*self.screen._scene.pixel_at(offset))
        line = self._line = self._open_line() if self._settings["pendown"] else None
        paths: list[list[Any]] = [line.points] if line else []
        paths += [self._fill[1]] if self._fill else []
        paths += [self._poly] if self._is_making_poly and self._poly else []
        for path in paths:
            path.append(end)

        def show(point: Vec2D) -> None:
            self._position = point
            if line:
                line.points[-1], line.text = point, None

        def reverse() -> None:
            self._position = start
            for path in paths:
                path.pop()
            if line:
                line.text = None

        if self._is_animated():
            speed = self._settings["speed"]
            self._animate(pixels // (3 * 1.1**speed * speed), lambda fraction: show(start + offset * fraction))
        show(end)
        self._note(reverse)
        self._finish_step()

    def teleport(self, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        """Jump to a point, drawing no line. Unless `fill_gap`, a fill ends here and starts again there."""
        restarts_fill = self.filling() and not fill_gap
        if restarts_fill:
            self.end_fill()
        start = self._position
        math.hypot(x or 0, y or 0)
        super().teleport(x, y)
        self._line = None
        self._note(lambda: setattr(self, "_position", start))
        if restarts_fill:
            self.begin_fill()
        self.screen._changed()

    # Drawing.

    def _draw(self, render: Callable[[], str]) -> Item:
        scene = self.screen._scene
        item = Item(render)
        # At once, so that a bad argument is an error of the line that gave it.
        item.text = render()
        self._items.append(scene.add(item))
        self._line = None
        self._note(lambda: scene.remove([item]))
        return item

    def filling(self) -> bool:
        """Whether a fill has begun and not ended."""
        return self._fill is not None

    def begin_fill(self) -> None:
        """Start a shape to fill."""
        before = self._fill
        # Its place is taken now, below the lines that will outline it.
        item = before[0] if before else self.screen._scene.add(Item(str))
        self._items.append(item)
        self._fill, self._line = (item, [self._position]), None
        self._note(lambda: setattr(self, "_fill", before))

    def end_fill(self) -> None:
        """Fill the shape that has been drawn since `begin_fill`."""
        fill, self._fill = self._fill, None
        if not fill or len(fill[1]) < 3:
            return
        item, points = fill[0], list(fill[1])
        scene, color = self.screen._scene, svg_color(self._settings["fillcolor"]) or "none"
        item.render, item.text = lambda: scene.fill(points, color), None
        self._note(lambda: vars(item).update(render=str, text=None))
        self.screen._pace()

    @contextlib.contextmanager
    def fill(self) -> Generator[None]:
        """Fill what a `with` block draws."""
        self.begin_fill()
        try:
            yield
        finally:
            self.end_fill()

    def dot(self, size: Any = None, *color: Any) -> None:
        """Draw a round dot of that diameter and colour."""
        if not color and isinstance(size, str | tuple):
            size, color = None, (size,)
        width = self._settings["pensize"]
        diameter = size or width + max(width, 4)
        name = svg_color(self.screen._color_name(color) if color else self._settings["pencolor"]) or "none"
        scene, at = self.screen._scene, self._position
        self._draw(lambda: scene.dot(at, diameter, name))
        self.screen._pace()

    def write(
        self, arg: object, move: bool = False, align: str = "left", font: object = ("Arial", 8, "normal")
    ) -> None:
        """Write text where the turtle is. With `move`, go to its end."""
        scene, at, text, side, face = self.screen._scene, self._position, str(arg), align.lower(), Font(font)
        color = svg_color(self._settings["pencolor"]) or "none"

        def action() -> None:
            self._draw(lambda: scene.text(at, text, side, face, color))
            if move:
                pixels = face.width_of(text) * {"left": 1, "center": 0.5, "right": 0}[side]
                self.setx(at[0] + round(pixels) / scene.pixel_at((1, 0))[0])

        self._as_one_action(action)

    def stamp(self) -> int:
        """Leave a copy of the turtle's shape, and give its id."""
        scene, at, outlines = self.screen._scene, self._position, self._outlines()
        stamp_id = next(_stamp_ids)
        self._stamps[stamp_id] = self._draw(lambda: f'<g class="stamp">{outlines(scene.ink_at(at))}</g>')
        self.screen._changed()
        return stamp_id

    def clearstamp(self, stampid: int) -> None:
        """Remove one stamp."""
        if stampid in self._stamps:
            self.screen._scene.remove([self._stamps.pop(stampid)])
            self.screen._pace()

    def clearstamps(self, n: int | None = None) -> None:
        """Remove the first `n` stamps, or below zero the last, or all."""
        ids = list(self._stamps)
        chosen = ids if n is None else ids[:n] if n >= 0 else ids[n:]
        self.screen._scene.remove([self._stamps.pop(each) for each in chosen])
        self.screen._pace()

    def clear(self) -> None:
        """Remove this turtle's drawing, and leave the turtle where it is."""
        self.screen._scene.remove(self._items)
        self._forget_drawing()
        self.screen._changed()

    def reset(self) -> None:
        """Remove this turtle's drawing, send it home, and give it its first pen."""
        super().reset()
        self._settings = FIRST_PEN | {"resizemode": self._settings["resizemode"]}
        self._matrix = TPen._matrix
        self.clear()

    def begin_poly(self) -> None:
        """Start noting the corners that the turtle visits."""
        self._poly, self._is_making_poly = [self._position], True

    def end_poly(self) -> None:
        """Stop noting corners."""
        self._is_making_poly = False

    def get_poly(self) -> tuple[Vec2D, ...] | None:
        """The corners that were last noted."""
        return None if self._poly is None else tuple(self._poly)

    @contextlib.contextmanager
    def poly(self) -> Generator[None]:
        """Note the corners that a `with` block visits."""
        self.begin_poly()
        try:
            yield
        finally:
            self.end_poly()

    # The turtle itself.

    def shape(self, name: str | None = None) -> str | None:
        """Take one of the screen's shapes, or give the name of the present one."""
        if name is None:
            return self._shape
        self._shape = self._checked_shape(name)
        self.screen._changed()
        return None

    def _transformed(self, polygon: Polygon, is_compound: bool = False) -> Polygon:
        mode = self._settings["resizemode"]
        if mode == "noresize" and not is_compound:
            return polygon
        scale = max(1, self._settings["pensize"] / 5.0)
        a, b, c, d = self._matrix if mode == "user" or is_compound else (scale, 0, 0, scale)
        return tuple((a * x + b * y, c * x + d * y) for x, y in polygon)

    def get_shapepoly(self) -> Polygon | None:
        """The corners of the shape as it is stretched, if it is a polygon."""
        shape = self.screen._shapes[self._shape]
        return self._transformed(shape._polygon) if shape._type == "polygon" else None

    def _parts(self) -> list[tuple[list[Point], str, str]]:
        """The shape's polygons, in pixels from the turtle, each with its fill and its outline."""
        screen, settings = self.screen, self._settings
        shape = screen._shapes[self._shape]
        parts = (
            [(self._transformed(shape._polygon), settings["fillcolor"], settings["pencolor"])] if shape._polygon else []
        )
        for polygon, fill, outline in shape._components:
            parts.append(
                (self._transformed(polygon, True), screen._color_name((fill,)), screen._color_name((outline,)))
            )
        across, down = screen._scene.pixel_at(self._orient)
        length = math.hypot(across, down)
        across, down = across / length, down / length
        return [([(y * across - x * down, y * down + x * across) for x, y in points], *rest) for points, *rest in parts]

    def _outlines(self) -> Callable[[Point], str]:
        """Gives the function that writes the shape, as it now is, at a pixel."""
        scene, picture = self.screen._scene, self.screen._shapes[self._shape]._picture
        if picture:
            return lambda pixel: scene.picture(picture, pixel)
        settings = self._settings
        width = {"user": settings["outline"], "auto": settings["pensize"]}.get(settings["resizemode"], 1)
        polygons = "".join(
            f'<polygon points="{points_text(points)}" fill="{svg_color(fill)}" stroke="{svg_color(outline)}"/>'
            for points, fill, outline in self._parts()
        )
        inside = f'stroke-width="{number(float(width))}">{polygons}</g>'
        return lambda pixel: f'<g transform="translate({points_text([pixel])})" {inside}'

    def _cursor(self) -> str:
        """Kept from frame to frame while the turtle is still, as most of a game's are."""
        scene = self.screen._scene
        pixel = scene.pixel_at(self._position)
        look = self._orient, self._settings, self._matrix, self.screen._shapes[self._shape], scene.pixel_at((1, 1))
        state = pixel, look, self._full_circle
        before = vars(self).get("_cursor_state")
        if not before or before[1] != look:
            self._outline_at = self._outlines()
        if before != state:
            x, y, heading = number(self._position[0]), number(self._position[1]), number(self.heading())
            body = self._outline_at(pixel) if self._settings["shown"] else ""
            self._cursor_state = state
            self._cursor_text = f'<g class="turtle" data-x="{x}" data-y="{y}" data-heading="{heading}">{body}</g>'
        return self._cursor_text

    def _covers(self, point: Point) -> bool:
        x, y = self.screen._scene.pixel_at(Vec2D(*point) - self._position)
        corners = [corner for points, _, _ in self._parts() for corner in points]
        if picture := self.screen._shapes[self._shape]._picture:
            corners = [(-picture.width / 2, -picture.height / 2), (picture.width / 2, picture.height / 2)]
        if not corners or not self._settings["shown"]:
            return False
        xs, ys = zip(*corners, strict=True)
        return math.hypot(x, y) <= _MIN_REACH or (min(xs) <= x <= max(xs) and min(ys) <= y <= max(ys))

    def onclick(self, fun: Handler | None, btn: int = 1, add: object = None) -> None:
        """Call `fun(x, y)` when this turtle is clicked."""
        bind(self._bindings, ("pointerdown", int(btn)), fun, add)

    def onrelease(self, fun: Handler | None, btn: int = 1, add: object = None) -> None:
        """Call `fun(x, y)` when a click on this turtle ends."""
        bind(self._bindings, ("pointerup", int(btn)), fun, add)

    def ondrag(self, fun: Handler | None, btn: int = 1, add: object = None) -> None:
        """Call `fun(x, y)` as this turtle is dragged."""
        bind(self._bindings, ("pointermove", int(btn)), fun, add)

    def clone(self) -> RawTurtle:
        """Another turtle in the same place, with the same pen."""
        import copy

        twin = copy.copy(self)
        own = {name: value for name, value in vars(self).items() if not name.startswith("_") and name != "screen"}
        vars(twin).update(copy.deepcopy(own, {id(self): twin, id(self.screen): self.screen}))
        twin._poly = self._poly and list(self._poly)
        twin._join()
        return twin

    def getturtle(self) -> RawTurtle:
        """The turtle itself."""
        return self

    def getscreen(self) -> TurtleScreen:
        """The screen that the turtle is on."""
        return self.screen

    getpen = getturtle


class Turtle(RawTurtle):
    """A turtle on the screen, which the first one opens."""

    __module__ = "turtle"

    def __init__(self, shape: str = "classic", undobuffersize: int = 1000, visible: bool = True) -> None:
        super().__init__(Screen(), shape, undobuffersize, visible)
