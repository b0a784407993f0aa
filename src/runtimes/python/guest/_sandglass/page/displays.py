"""Makes a value into a MIME bundle, by the methods that Jupyter asks it for."""

import binascii
import sys

from . import link
from .plain_json import to_json

_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/json": "_repr_json_",
}
_SIGNATURES = {
    b"\x89PNG\r\n": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"<svg": "image/svg+xml",
}
_MAX_ID_LENGTH = 256


def picture_type_of(content: bytes) -> str | None:
    if content[:4] == b"RIFF" and content[8:12] == b"WEBP":
        return "image/webp"
    if content.startswith(b"<?xml") and b"<svg" in content[:2048]:
        return "image/svg+xml"
    return next((kind for start, kind in _SIGNATURES.items() if content.startswith(start)), None)


def _text_of(kind: str, content: object) -> str:
    if isinstance(content, str):
        return content
    if isinstance(content, bytes | bytearray | memoryview):
        if kind.startswith("text/") or kind.endswith(("xml", "json")):
            return bytes(content).decode("utf-8-sig", "replace")
        return binascii.b2a_base64(content, newline=False).decode()
    if kind.endswith("json"):
        return to_json(content)
    raise TypeError(f"the {kind} of a display must be str or bytes, not {type(content).__name__}")


def _ask(value: object, name: str, **options: None) -> object:
    method = getattr(value, name, None)
    try:
        answer = method(**options) if callable(method) else None
    except NotImplementedError:
        return None
    # It may come with metadata.
    return answer[0] if isinstance(answer, tuple) and len(answer) == 2 else answer


def _has_real_methods(value: object) -> bool:
    """A class has only its instances' methods, and a mock or a proxy claims to have every one."""
    try:
        return not isinstance(value, type) and not hasattr(value, "_ipython_canary_method_should_not_exist_")
    except Exception:  # noqa: BLE001 - such as the KeyError of a careless `__getattr__`.
        return False


def _is_figure(value: object) -> bool:
    module = sys.modules.get("matplotlib.figure")
    return module is not None and isinstance(value, module.Figure)


def _own_representations(value: object) -> dict[str, object]:
    if _is_figure(value):
        from .figures import png_of

        return {"image/png": png_of(value)}
    if not _has_real_methods(value):
        return {}
    given = _ask(value, "_repr_mimebundle_", include=None, exclude=None)
    found: dict[str, object] = dict(given) if isinstance(given, dict) else {}
    for kind, name in _METHODS.items():
        # Pillow offers both, and one is enough.
        is_spare = kind in found or (kind == "image/jpeg" and "image/png" in found)
        if not is_spare and (content := _ask(value, name)) is not None:
            found[kind] = content
    return found


def _is_bundle(value: dict[object, object]) -> bool:
    kinds = ("text/", "image/", "application/")
    return bool(value) and all(isinstance(key, str) and key.startswith(kinds) for key in value)


def _as_json(value: object) -> dict[str, object]:
    import json

    try:
        return {"application/json": json.dumps(value, allow_nan=False, ensure_ascii=False)}
    except AttributeError, TypeError, ValueError, RecursionError:
        return {}


def _representations_of(value: object) -> dict[str, object]:
    if isinstance(value, bytes | bytearray) and (kind := picture_type_of(bytes(value[:2048]))):
        return {kind: value}
    if isinstance(value, dict) and _is_bundle(value):
        return value
    found = _own_representations(value)
    if not found and type(value) in (dict, list):
        found = _as_json(value)
    if "text/plain" not in found:
        found["text/plain"] = value if type(value) is str else repr(value)
    return found


def show(representations: dict[str, object], display_id: str | None = None) -> None:
    if display_id is not None and not (isinstance(display_id, str) and len(display_id) <= _MAX_ID_LENGTH):
        raise TypeError(f"a display's id must be a str of at most {_MAX_ID_LENGTH} characters")
    link.show({kind: _text_of(kind, content) for kind, content in representations.items()}, display_id)


def _shows_itself(value: object) -> bool:
    method = getattr(value, "_ipython_display_", None) if _has_real_methods(value) else None
    if callable(method):
        method()
    return callable(method)


def display(value: object, display_id: str | None = None) -> None:
    if not _shows_itself(value):
        show(_representations_of(value), display_id)


def display_cell_value(value: object) -> None:
    """A cell's last value is a display only if it has more to show than its text."""
    if _shows_itself(value) or not (found := _own_representations(value)):
        return
    show({"text/plain": repr(value), **found})
    # Else the end of the cell would show it again.
    if _is_figure(value) and (pyplot := sys.modules.get("matplotlib.pyplot")):
        pyplot.close(value)
