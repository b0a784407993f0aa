"""The screen that turtles draw on."""

import contextlib
import os
from _collections_abc import Generator

from _sandglass import cell_hooks

from ._colors import svg_color
from ._events import EventLoop, Handler, bind, checked_key
from ._navigator import Terminator, TurtleGraphicsError
from ._projector import Projector
from ._scene import Scene
from ._shapes import Picture, Shape, standard_shapes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._turtle import RawTurtle

# What `setup` takes fractions of.
_MONITOR = 1280, 800
# A loop of nothing but `update()` goes round about as often as it does with Tk.
_UPDATE_MS = 2


class TurtleScreen:
    """There is one at a time, which `Screen()` gives."""

    __module__ = "turtle"

    def __init__(self) -> None:
        self.canvwidth, self.canvheight = 400, 300
        self._scene = Scene()
        self._projector = Projector(self._render)
        self._loop = EventLoop(self._projector, self._on_event)
        self._shapes = standard_shapes()
        self._mode = "standard"
        self._hears_keys = False
        self._is_gone = False
        self._is_finished = False
        self._held_turtle: tuple[RawTurtle, int] | None = None
        self._start_over()
        self._changed()

    def _start_over(self) -> None:
        self._turtles: list[RawTurtle] = []
        # The one that the module's own functions move.
        self._default_turtle: RawTurtle | None = None
        self._bindings: dict[tuple[str, object], list[Handler]] = {}
        self._colormode: float = 1.0
        self._background = "white"
        self._backdrop_name = "nopic"
        self._delay = 10
        self._tracing = 1
        self._updates = 0
        self._projector.is_held = False
        self._scene.clear()
        self._scene.background, self._scene.backdrop = "white", None

    def _render(self) -> tuple[str, str]:
        svg = self._scene.to_svg([turtle._cursor() for turtle in self._turtles])
        return svg, f"A turtle drawing: {self._scene.title}"

    def _changed(self) -> None:
        global _current
        if self._is_gone:
            # As in CPython, this is raised once, and a new screen can be opened after it.
            _current = None if _current is self else _current
            raise Terminator
        self._projector.changed()

    def _pace(self) -> None:
        """For the end of each action, which takes the screen's delay."""
        self._changed()
        if self._tracing == 0:
            return
        self._updates += 1
        if self._updates % self._tracing == 0 and self._projector.spend(max(self._delay, 0.2)):
            self._loop.poll(self._is_listening())

    def _color_name(self, arguments: Any) -> str:
        """From a name, a triple or three numbers."""
        color = arguments[0] if len(arguments) == 1 else arguments
        if isinstance(color, str):
            if svg_color(color) is None:
                raise TurtleGraphicsError(f"bad color string: {color}")
            return color
        try:
            red, green, blue = color
        except TypeError, ValueError:
            raise TurtleGraphicsError(f"bad color arguments: {color}") from None
        parts = tuple(round(255.0 * part) if self._colormode == 1.0 else part for part in (red, green, blue))
        if not all(0 <= part <= 255 for part in parts):
            raise TurtleGraphicsError(f"bad color sequence: {color}")
        # This form has CPython's message for a float.
        return "#%02x%02x%02x" % parts  # noqa: UP031

    def _color_value(self, name: str) -> Any:
        if not name.startswith("#"):
            return name
        if len(name) not in (4, 7):
            raise TurtleGraphicsError(f"bad colorstring: {name}")
        parts = bytes.fromhex(name[1:] if len(name) == 7 else "".join(f"{digit}0" for digit in name[1:]))
        return tuple(part * self._colormode / 255 for part in parts)

    def _is_listening(self) -> bool:
        has_own = any(self._hears_keys or kind == "pointerdown" for kind, _ in self._bindings)
        return has_own or any(turtle._bindings for turtle in self._turtles)

    def _on_event(self, kind: str, key: str, across: float, down: float, button: int) -> None:
        if kind.startswith("key"):
            handlers = self._bindings.get((kind, key)) or self._bindings.get((kind, None), [])
            for handler in handlers if self._hears_keys else ():
                self._loop.call(handler)
            return
        point = self._scene.point_at(across, down)
        if kind == "pointerdown":
            hit = next((each for each in reversed(self._turtles) if each._bindings and each._covers(point)), None)
            self._held_turtle = (hit, button) if hit else None
        turtle, held_button = self._held_turtle or (None, 0)
        if kind == "pointerup":
            self._held_turtle = None
        own = turtle._bindings.get((kind, held_button), []) if turtle else []
        for handler in [*own, *self._bindings.get((kind, button), [])]:
            self._loop.call(handler, *point)

    # Its look.

    def bgcolor(self, *args: Any) -> Any:
        """Set the background's colour, or give it."""
        if not args:
            return self._color_value(self._background)
        self._background = self._color_name(args)
        self._scene.background = svg_color(self._background) or "none"
        self._changed()
        return None

    def bgpic(self, picname: str | None = None) -> str | None:
        """Put a GIF or a PNG behind the drawing, or with "nopic" take it away."""
        if picname is None:
            return self._backdrop_name
        self._scene.backdrop = None if picname == "nopic" else Picture(picname)
        self._backdrop_name = picname
        self._changed()
        return None

    def title(self, titlestring: str) -> None:
        """Name the drawing."""
        self._scene.title = str(titlestring)
        self._changed()

    def setup(self, width: float = 0.5, height: float = 0.75, startx: object = None, starty: object = None) -> None:
        """Set the size, in pixels or as fractions of a monitor."""
        across, down = (
            max(1, int(size * whole if isinstance(size, float) and 0 <= size <= 1 else size))
            for size, whole in zip((width, height), _MONITOR, strict=True)
        )
        self._scene.resize((across, down))
        self._changed()

    def screensize(self, canvwidth: int | None = None, canvheight: int | None = None, bg: str | None = None) -> Any:
        """Set the size of the area that can be drawn on, or give it. The view grows to show a drawing in any case."""
        if canvwidth is None and canvheight is None and bg is None:
            return self.canvwidth, self.canvheight
        self.canvwidth, self.canvheight = canvwidth or self.canvwidth, canvheight or self.canvheight
        return self.bgcolor(bg) if bg else None

    def window_width(self) -> int:
        """In pixels."""
        # The program now knows where the edges are, so they must stay there.
        self._scene.is_size_fixed = True
        return self._scene.size[0]

    def window_height(self) -> int:
        """In pixels."""
        self._scene.is_size_fixed = True
        return self._scene.size[1]

    def mode(self, mode: str | None = None) -> str | None:
        """Set the mode and reset the turtles, or give it. In "logo", headings run clockwise from north."""
        if mode is None:
            return self._mode
        if mode.lower() not in ("standard", "logo", "world"):
            raise TurtleGraphicsError(f"No turtle-graphics-mode {mode.lower()}")
        self._mode = mode.lower()
        if self._mode != "world":
            self._scene.set_world(None)
        self.reset()
        return None

    def setworldcoordinates(self, llx: float, lly: float, urx: float, ury: float) -> None:
        """Choose the coordinates of the lower left and upper right corners."""
        if self._mode != "world":
            self.mode("world")
        self._scene.set_world((llx, lly, urx, ury))
        self._changed()

    def colormode(self, cmode: float | None = None) -> float | None:
        """Set the largest value of red, green and blue, 1.0 or 255, or give it."""
        if cmode is None:
            return self._colormode
        if cmode in (1.0, 255):
            self._colormode = 1.0 if cmode == 1.0 else 255
        return None

    def register_shape(self, name: str, shape: Any = None) -> None:
        """Name a polygon, a `Shape` or a picture's file, for `shape()` to use."""
        if shape is None or isinstance(shape, str):
            shape = Shape("image", shape or name)
        self._shapes[name] = shape if isinstance(shape, Shape) else Shape("polygon", shape)

    def getshapes(self) -> list[str]:
        """The names that `shape()` takes."""
        return sorted(self._shapes)

    def turtles(self) -> list[RawTurtle]:
        """Those on this screen."""
        return self._turtles

    def getcanvas(self) -> None:
        """Not available: there is no Tk here."""
        raise TurtleGraphicsError("getcanvas() needs tkinter, which this sandbox does not have")

    def save(self, filename: str, *, overwrite: bool = False) -> None:
        """Write the drawing to an .svg file."""
        if not os.fspath(filename).lower().endswith(".svg"):
            raise ValueError("This sandbox saves a drawing as SVG, so the file's name must end in .svg")
        with open(filename, "w" if overwrite else "x", encoding="utf-8", errors="replace") as file:
            file.write(self._render()[0])

    def clear(self) -> None:
        """Remove all drawings, turtles and handlers, and go back to the first settings."""
        self._start_over()
        self._changed()

    def reset(self) -> None:
        """Reset each turtle."""
        for turtle in self._turtles:
            turtle._is_logo = self._mode == "logo"
            turtle.reset()

    # Animation.

    def delay(self, delay: int | None = None) -> int | None:
        """Set the milliseconds between two updates, or give them."""
        if delay is None:
            return self._delay
        self._delay = int(delay)
        return None

    def tracer(self, n: int | None = None, delay: int | None = None) -> int | None:
        """Show only each n-th action, or with 0 none until `update()`."""
        if n is None:
            return self._tracing
        self._tracing = int(n)
        self._projector.is_held = self._tracing == 0
        if delay is not None:
            self._delay = int(delay)
        return None

    def update(self) -> None:
        """Show all that has been drawn, and handle keys, clicks and timers."""
        projector = self._projector
        # A game whose own loop never calls `done()` ends so when the reader closes the screen, as it does with Tk.
        self._is_gone = self._is_gone or (self._loop.is_closed and not self._is_finished)
        if self._is_gone:
            self._changed()
        projector.is_wanted = True
        projector.spend(_UPDATE_MS)
        self._loop.poll(self._is_listening())

    @contextlib.contextmanager
    def no_animation(self) -> Generator[None]:
        """Draw at once, within a `with` block."""
        before = self._tracing
        self.tracer(0)
        try:
            yield
        finally:
            self.tracer(before)

    # Events.

    def listen(self, xdummy: object = None, ydummy: object = None) -> None:
        """Start taking keys."""
        self._hears_keys = True

    def onkey(self, fun: Handler | None, key: str) -> None:
        """Call `fun` when that key is let go."""
        bind(self._bindings, ("keyup", checked_key(key)), fun, False)

    def onkeypress(self, fun: Handler | None, key: str | None = None) -> None:
        """Call `fun` when that key, or any key, goes down."""
        bind(self._bindings, ("keydown", None if key is None else checked_key(key)), fun, False)

    def onclick(self, fun: Handler | None, btn: int = 1, add: object = None) -> None:
        """Call `fun(x, y)` at each click."""
        bind(self._bindings, ("pointerdown", int(btn)), fun, add)

    def ontimer(self, fun: Handler, t: int = 0) -> None:
        """Call `fun` once, after `t` milliseconds."""
        self._loop.after(float(t), fun)

    def mainloop(self) -> None:
        """Handle keys, clicks and timers until the screen is closed. With none to handle, return at once."""
        self._projector.show()
        self._loop.run(self._is_listening)
        self._projector.show()
        self._is_finished = True

    def exitonclick(self) -> None:
        """As `mainloop`, and a click closes the screen."""
        if self._is_listening():
            self.onclick(lambda _x, _y: setattr(self._loop, "is_closed", True))
        self.mainloop()

    def bye(self) -> None:
        """Close the screen. The drawing stays on the page."""
        self._projector.show()
        self._loop.is_closed = self._is_gone = self._is_finished = True

    def textinput(self, title: str, prompt: str) -> str | None:
        """Ask for a line, as `input` does. None at the end of the input."""
        self._projector.show()
        try:
            return input(f"{str(prompt).rstrip()} ")
        except EOFError:
            return None

    def numinput(
        self,
        title: str,
        prompt: str,
        default: float | None = None,
        minval: float | None = None,
        maxval: float | None = None,
    ) -> float | None:
        """Ask for a number, until one within the bounds is given. None at the end of the input."""
        while (answer := self.textinput(title, prompt if default is None else f"{prompt} [{default}]")) is not None:
            try:
                value = float(answer if answer.strip() or default is None else default)
            except ValueError:
                print("That is not a number.")
                continue
            if minval is not None and value < minval:
                print(f"The least that is allowed is {minval}.")
            elif maxval is not None and value > maxval:
                print(f"The most that is allowed is {maxval}.")
            else:
                return value
        return None

    addshape = register_shape
    clearscreen = clear
    resetscreen = reset
    onkeyrelease = onkey
    onscreenclick = onclick


_current: TurtleScreen | None = None


def Screen() -> TurtleScreen:
    """The screen, which the first call opens."""
    global _current
    _current = _current or TurtleScreen()
    return _current


def _forget_finished_screen() -> None:
    """In CPython `done()` ends with the window closed, so a later cell that makes a turtle gets a new one."""
    global _current
    if _current and _current._is_finished:
        _current = None


cell_hooks.before.append(_forget_finished_screen)
