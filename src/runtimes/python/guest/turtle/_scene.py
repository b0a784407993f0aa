"""What has been drawn, and its SVG. docs/turtle.md describes that for graders, so its form is part of the API."""

import math
from _collections_abc import Callable, Iterable

from ._shapes import Picture, Point

DEFAULT_SIZE = 640, 480
# How far the view draws back to keep a drawing in sight, unless the program has chosen a size.
_MAX_ZOOM = 3
_MARGIN = 16
_FAR = 1e7
_PIXELS_PER_POINT = 4 / 3
_LINE_HEIGHT = 1.15
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
# XML has no way to write most control characters.
_ESCAPES = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ") | {38: "&amp;", 60: "&lt;", 62: "&gt;", 34: "&quot;"}


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def number(value: float) -> str:
    # A browser drops a whole line for one point that its own numbers cannot hold.
    hundredths = round(100 * (value if -_FAR < value < _FAR else math.copysign(_FAR, value)))
    return str(hundredths / 100) if hundredths % 100 else str(hundredths // 100)


def points_text(pixels: Iterable[Point]) -> str:
    return " ".join([f"{number(x)},{number(y)}" for x, y in pixels])


class Item:
    """One element of the SVG. It keeps its text until that is cleared, so a frame costs only what has changed."""

    def __init__(self, render: Callable[[], str]) -> None:
        self.render = render
        self.text: str | None = None


class Line(Item):
    def __init__(self, scene: Scene, start: Point, color: str, width: float) -> None:
        super().__init__(self._render)
        self.points = [start]
        self.pen = color, width
        self._scene = scene

    def _render(self) -> str:
        if len(self.points) < 2:
            return ""
        color, width = self.pen
        points = points_text(map(self._scene.ink_at, self.points))
        return f'<polyline class="line" points="{points}" stroke="{color}" stroke-width="{number(width)}"/>'


class Font:
    """From one of Tk's descriptions, such as ("Arial", 12, "bold") or "Arial 12 bold"."""

    def __init__(self, description: object) -> None:
        parts = list(description) if isinstance(description, tuple | list) else str(description).split()
        size = float(parts[1]) if len(parts) > 1 and str(parts[1]).lstrip("-").replace(".", "", 1).isdecimal() else 0
        self.family = str(parts[0]) if parts else "Arial"
        # Tk counts in points, and below zero in pixels.
        self.pixels = -size if size < 0 else (size or 10) * _PIXELS_PER_POINT
        self.styles = " ".join(map(str, parts[2:])).split()
        self.is_monospaced = any(word in self.family.lower() for word in ("courier", "mono", "consol"))

    def width_of(self, text: str) -> float:
        """An estimate: the font is the reader's, and only the browser can measure it."""
        return max(map(len, text.split("\n"))) * self.pixels * (0.6 if self.is_monospaced else 0.52)

    def attributes(self) -> str:
        fallback = "monospace" if self.is_monospaced else "serif" if "times" in self.family.lower() else "sans-serif"
        family = "".join(letter for letter in self.family if letter.isalnum() or letter in " -")
        styles = {"bold": "font-weight", "italic": "font-style", "underline": "text-decoration"}
        extras = "".join(f' {name}="{style}"' for style, name in styles.items() if style in self.styles)
        return f'font-family="\'{family}\', {fallback}" font-size="{number(self.pixels)}"{extras}'


class Scene:
    def __init__(self) -> None:
        self.items: dict[Item, None] = {}
        self.background = "white"
        self.backdrop: Picture | None = None
        self.title = "Python Turtle Graphics"
        self.size: tuple[int, int] = DEFAULT_SIZE
        self.is_size_fixed = False
        # The lower left and upper right corners, if the program has chosen its own coordinates.
        self._world: tuple[float, float, float, float] | None = None
        self._scale = 1.0, 1.0
        self._zoom = 1.0
        self._pictures: dict[Picture, int] = {}

    def add[Kind: Item](self, item: Kind) -> Kind:
        self.items[item] = None
        return item

    def remove(self, items: Iterable[Item]) -> None:
        for item in items:
            self.items.pop(item, None)

    def clear(self) -> None:
        self.items.clear()
        self._pictures.clear()
        self._zoom = 1.0

    def resize(self, size: tuple[int, int]) -> None:
        self.size, self.is_size_fixed = size, True
        self.set_world(self._world)

    def set_world(self, world: tuple[float, float, float, float] | None) -> None:
        width, height = self.size
        # As Tk's window does, this leaves a border of ten pixels.
        self._scale = ((width - 20) / (world[2] - world[0]), (height - 20) / (world[3] - world[1])) if world else (1, 1)
        self._world = world
        for item in self.items:
            item.text = None

    def pixel_at(self, point: Point) -> Point:
        return point[0] * self._scale[0], -point[1] * self._scale[1]

    def ink_at(self, point: Point, reach: float = 0) -> Point:
        """As `pixel_at`, for something that stays and so should be in sight."""
        x, y = self.pixel_at(point)
        wanted = 2 * max((abs(x) + reach + _MARGIN) / self.size[0], (abs(y) + reach + _MARGIN) / self.size[1])
        if wanted > self._zoom:
            self._zoom = min(wanted, _MAX_ZOOM)
        return x, y

    def view(self) -> tuple[float, float, float, float]:
        """The left, top, width and height of what is in sight."""
        zoom = 1 if self.is_size_fixed or self._world else math.ceil(self._zoom * 20) / 20
        width, height = self.size[0] * zoom, self.size[1] * zoom
        left, bottom, right, top = self._world or (0, 0, 0, 0)
        x, y = self.pixel_at(((left + right) / 2, (bottom + top) / 2))
        return x - width / 2, y - height / 2, width, height

    def point_at(self, across: float, down: float) -> Point:
        """From fractions of the picture's size to the program's coordinates."""
        left, top, width, height = self.view()
        return round(left + across * width) / self._scale[0], -round(top + down * height) / self._scale[1]

    def fill(self, points: list[Point], color: str) -> str:
        return f'<polygon class="fill" points="{points_text(map(self.ink_at, points))}" fill="{color}"/>'

    def dot(self, at: Point, diameter: float, color: str) -> str:
        x, y = self.ink_at(at, diameter / 2)
        return f'<circle class="dot" cx="{number(x)}" cy="{number(y)}" r="{number(abs(diameter) / 2)}" fill="{color}"/>'

    def text(self, at: Point, text: str, align: str, font: Font, color: str) -> str:
        x, y = self.ink_at(at, font.pixels)
        start = f'<text x="{number(x)}" text-anchor="{_ANCHORS[align]}" fill="{color}" {font.attributes()}'
        # The turtle is at the foot of the last line, below its descenders.
        lines = text.split("\n")
        first = y - font.pixels * (0.22 + _LINE_HEIGHT * (len(lines) - 1))
        rows = [(number(first + at * font.pixels * _LINE_HEIGHT), escaped(line)) for at, line in enumerate(lines)]
        return "".join(f'{start} y="{row}">{line}</text>' for row, line in rows)

    def picture(self, picture: Picture, pixel: Point) -> str:
        index = self._pictures.setdefault(picture, len(self._pictures))
        x, y = number(pixel[0] - picture.width / 2), number(pixel[1] - picture.height / 2)
        return f'<use href="#picture-{index}" x="{x}" y="{y}"/>'

    def to_svg(self, turtles: Iterable[str]) -> str:
        for item in self.items:
            if item.text is None:
                item.text = item.render()
        backdrop = self.picture(self.backdrop, (0, 0)) if self.backdrop else ""
        body = "".join([backdrop, *[item.text or "" for item in self.items], *turtles])
        pictures = "".join(
            f'<image id="picture-{index}" width="{each.width}" height="{each.height}" href="{each.url}"/>'
            for each, index in self._pictures.items()
        )
        left, top, width, height = map(number, self.view())
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" class="turtle-screen" '
            f'width="{self.size[0]}" height="{self.size[1]}" '
            f'viewBox="{left} {top} {width} {height}" fill="none" fill-rule="evenodd" stroke-linecap="round" '
            f'stroke-linejoin="round" xml:space="preserve"><title>{escaped(self.title)}</title>'
            f'{pictures and f"<defs>{pictures}</defs>"}<rect class="background" x="{left}" y="{top}" width="{width}" '
            f'height="{height}" fill="{self.background}"/>{body}</svg>'
        )
