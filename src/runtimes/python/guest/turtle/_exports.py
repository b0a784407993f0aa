"""The module's names: its classes, and a function for each method."""

from _collections_abc import Callable

from ._navigator import Terminator, Vec2D
from ._screen import Screen, TurtleScreen
from ._shapes import Shape
from ._turtle import RawTurtle, Turtle

RawPen, Pen = RawTurtle, Turtle


def _default_turtle() -> RawTurtle:
    screen = Screen()
    screen._default_turtle = screen._default_turtle or Turtle()
    return screen._default_turtle


def _function_for(kind: type, name: str, owner: Callable[[], object]) -> Callable[..., object]:
    method = getattr(kind, name)

    def function(*args: object, **kwargs: object) -> object:
        return method(owner(), *args, **kwargs)

    function.__name__ = function.__qualname__ = name
    function.__doc__, function.__module__ = method.__doc__, "turtle"
    return function


# Each method is also a function of the module. Where the two classes share a name, it means the turtle's.
_functions = {
    name: _function_for(kind, name, owner)
    for kind, owner in ((TurtleScreen, Screen), (Turtle, _default_turtle))
    for name in dir(kind)
    if not name.startswith("_")
}
_functions["done"] = _function_for(TurtleScreen, "mainloop", Screen)
_functions["done"].__name__ = "done"
globals().update(_functions)

__all__ = ["Pen", "RawPen", "RawTurtle", "Screen", "Shape", "Terminator", "Turtle", "TurtleScreen", "Vec2D"]
__all__ += list(_functions)  # pyright: ignore[reportUnsupportedDunderAll]
