"""IPython's documented display functions and classes, over the sandbox's displays."""

import binascii
import itertools
import json
import os
from collections.abc import Callable
from typing import Any

from _sandglass import cell_hooks
from _sandglass.page import displays

_numbers = itertools.count(1)
# Set by `clear_output`: the ids of what has been shown since, which the next round of displays then takes over.
_slots: list[str] | None = None
_used_slots = 0


def _new_id() -> str:
    return f"display-{os.getpid()}-{next(_numbers)}"


def _next_slot() -> str | None:
    global _used_slots
    if _slots is None:
        return None
    if _used_slots == len(_slots):
        _slots.append(_new_id())
    _used_slots += 1
    return _slots[_used_slots - 1]


def clear_output(wait: bool = False) -> None:
    """Has the next displays replace those made since the last call. Printed text cannot be taken back."""
    global _slots, _used_slots
    _slots = _slots or []
    _used_slots = 0


def _forget_slots() -> None:
    global _slots
    _slots = None


cell_hooks.before.append(_forget_slots)


class DisplayHandle:
    """A display that can be updated."""

    def __init__(self, display_id: str | None = None) -> None:
        self.display_id = display_id or _new_id()

    def display(self, obj: object, **options: Any) -> None:
        display(obj, display_id=self.display_id, **options)

    update = display

    def __repr__(self) -> str:
        return f"<DisplayHandle display_id={self.display_id}>"


def display(
    *objs: Any, raw: bool = False, display_id: str | bool | None = None, clear: bool = False, **_hints: object
) -> DisplayHandle | None:
    """Shows each object. With `raw`, each is a dict by MIME type."""
    handle = DisplayHandle(None if display_id is True else display_id) if display_id else None
    if clear:
        clear_output()
    for obj in objs:
        (displays.show if raw else displays.display)(obj, handle.display_id if handle else _next_slot())
    return handle


def update_display(obj: object, *, display_id: str, **options: Any) -> None:
    display(obj, display_id=display_id, **options)


def publish_display_data(data: dict[str, object], metadata: object = None, **_hints: object) -> None:
    display(data, raw=True)


def _displayer_of(kind: str) -> Callable[..., None]:
    def display_as(*objs: object, raw: bool = False, **_hints: object) -> None:
        display(*({kind: obj} if raw else obj for obj in objs), raw=raw)

    return display_as


display_html = _displayer_of("text/html")
display_markdown = _displayer_of("text/markdown")
display_latex = _displayer_of("text/latex")
display_svg = _displayer_of("image/svg+xml")
display_png = _displayer_of("image/png")
display_jpeg = _displayer_of("image/jpeg")
display_json = _displayer_of("application/json")
display_pretty = _displayer_of("text/plain")


class DisplayObject:
    """Content of one MIME type, given as it is or by a file's name."""

    _kind = "text/plain"

    def __init__(self, data: Any = None, url: str | None = None, filename: Any = None, **_hints: object) -> None:
        if url or (isinstance(data, str) and data.startswith(("http://", "https://")) and " " not in data):
            raise ValueError("A display cannot load from the network. Pass the content, or the name of a file.")
        if isinstance(data, os.PathLike) or (isinstance(data, str) and os.path.isfile(data)):
            data, filename = None, data
        if filename is not None:
            with open(filename, "rb") as file:
                data = file.read()
        self.filename = filename
        self.data = self._prepared(data)

    def _prepared(self, data: Any) -> Any:
        return data.decode("utf-8-sig", "replace") if isinstance(data, bytes) else data

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, object]:
        return {self._kind: self.data or ""}

    def __repr__(self) -> str:
        return f"<IPython.core.display.{type(self).__name__} object>"


class Pretty(DisplayObject):
    def __repr__(self) -> str:
        return self.data or ""


class HTML(DisplayObject):
    _kind = "text/html"

    def _repr_html_(self) -> str:
        return self.data


class Markdown(Pretty):
    _kind = "text/markdown"


class Latex(Pretty):
    _kind = "text/latex"


class Math(Latex):
    def _prepared(self, data: Any) -> str:
        return f"$\\displaystyle {super()._prepared(data).strip('$')}$"


class SVG(DisplayObject):
    _kind = "image/svg+xml"

    def _repr_svg_(self) -> str:
        return self.data


class JSON(DisplayObject):
    _kind = "application/json"

    def _prepared(self, data: Any) -> Any:
        return json.loads(data) if isinstance(data, str | bytes) else data

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> dict[str, object]:
        return {self._kind: json.dumps(self.data)}

    def __repr__(self) -> str:
        return json.dumps(self.data, indent=2, ensure_ascii=False)


class Image(DisplayObject):
    """A PNG, JPEG, GIF or WebP, which its own bytes tell apart."""

    def _prepared(self, data: Any) -> bytes:
        content = data
        if isinstance(data, str):
            try:
                content = binascii.a2b_base64("".join(data.split()), strict_mode=True)
            except ValueError:
                raise FileNotFoundError(f"No such file or directory: {data!r:.200}") from None
        kind = displays.picture_type_of(bytes(content or b""))
        if kind is None:
            raise ValueError("The data is no PNG, JPEG, GIF or WebP picture.")
        self._kind = kind
        return content
