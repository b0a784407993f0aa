"""What a turtle looks like. A polygon points up, and is about 20 pixels across."""

import binascii
import math
from _collections_abc import Iterable

from ._navigator import TurtleGraphicsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

type Point = tuple[float, float]
type Polygon = tuple[Point, ...]


class Picture:
    """A GIF or a PNG, which are the formats that Tk reads."""

    def __init__(self, path: str) -> None:
        try:
            with open(path, "rb") as file:
                content = file.read()
        except OSError as error:
            raise TurtleGraphicsError(f'couldn\'t open "{path}": {str(error.strerror).lower()}') from None
        if content.startswith(b"GIF8"):
            kind, sizes = "gif", [int.from_bytes(content[at : at + 2], "little") for at in (6, 8)]
        elif content.startswith(b"\x89PNG"):
            kind, sizes = "png", [int.from_bytes(content[at : at + 4]) for at in (16, 20)]
        else:
            raise TurtleGraphicsError(f'couldn\'t recognize data in image file "{path}"')
        self.width, self.height = sizes
        self.url = f"data:image/{kind};base64,{binascii.b2a_base64(content, newline=False).decode()}"


class Shape:
    """A "polygon" with its points, an "image" with its file, or a "compound" that `addcomponent` fills."""

    __module__ = "turtle"

    def __init__(self, type_: str, data: Any = None) -> None:
        if type_ not in ("polygon", "image", "compound"):
            raise TurtleGraphicsError(f"There is no shape type {type_}")
        self._type = type_
        self._polygon: Polygon = tuple(data or ()) if type_ == "polygon" else ()
        self._picture = Picture(data) if type_ == "image" and data else None
        self._components: list[tuple[Polygon, Any, Any]] = []

    def addcomponent(self, poly: Iterable[Point], fill: Any, outline: Any = None) -> None:
        """Add a polygon with colours of its own to a compound shape."""
        if self._type != "compound":
            raise TurtleGraphicsError(f"Cannot add component to {self._type} Shape")
        self._components.append((tuple(poly), fill, fill if outline is None else outline))


def standard_shapes() -> dict[str, Shape]:
    left_side = (
        (-2, 14),
        (-1, 10),
        (-4, 7),
        (-7, 9),
        (-9, 8),
        (-6, 5),
        (-7, 1),
        (-5, -3),
        (-8, -6),
        (-6, -8),
        (-4, -5),
    )
    turns = [step * math.tau / 20 for step in range(20)]
    polygons: dict[str, Iterable[Point]] = {
        "arrow": ((-10, 0), (10, 0), (0, 10)),
        "circle": [(round(10 * math.cos(turn), 2), round(10 * math.sin(turn), 2)) for turn in turns],
        "classic": ((0, 0), (-5, -9), (0, -7), (5, -9)),
        "square": ((10, -10), (10, 10), (-10, 10), (-10, -10)),
        "triangle": ((10, -5.77), (0, 11.55), (-10, -5.77)),
        "turtle": ((0, 16), *left_side, (0, -7), *((-x, y) for x, y in reversed(left_side))),
    }
    return {"blank": Shape("image")} | {name: Shape("polygon", points) for name, points in polygons.items()}
