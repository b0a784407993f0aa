"""JSON without the json package, which a program may hide behind a json.py of its own."""

import _json
from _collections_abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Decoding:
    strict = True
    object_hook = object_pairs_hook = None
    parse_int = int
    parse_float = parse_constant = float


def _refuse(value: object) -> None:
    raise TypeError(f"JSON has no {type(value).__name__}")


# The stubs of this private module do not describe what it accepts.
_native: Any = _json
_encode: Callable[[object, int], list[str]] = _native.make_encoder(
    None, _refuse, _native.encode_basestring, None, ":", ",", False, False, True
)
_decode: Callable[[str, int], tuple[Any, int]] = _native.make_scanner(_Decoding)


def to_json(value: object) -> str:
    return "".join(_encode(value, 0))


def from_json(text: str) -> Any:
    return _decode(text, 0)[0]
