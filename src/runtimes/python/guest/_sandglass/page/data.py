"""Python's half of src/protocol/data.ts, which describes the text in which values cross to and from the page."""

import binascii
import math

from .plain_json import from_json, to_json

type Data = bool | int | float | str | bytes | list[Data] | dict[str, Data] | None

_MAX_LENGTH = 8 * 2**20
_MAX_DEPTH = 100
_MAX_SIMPLE_LENGTH = 1000
_MAX_SAFE_INTEGER = 2**53 - 1
_ALLOWED = "None, bool, int, float, str, bytes, list, tuple and dict"


class _Encoder:
    """Makes a value into one that JSON can hold."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._parents: list[int] = []
        self._keys: list[str | int] = []
        self._length = 0

    def convert(self, value: object) -> object:
        self.count(1)
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, int):
            self.count(value.bit_length() // 4)
            return value if abs(value) <= _MAX_SAFE_INTEGER else f"$n{int(value):x}"
        if isinstance(value, float):
            return value if math.isfinite(value) else f"$f{to_json(value)}"
        if isinstance(value, str):
            self.count(len(value))
            return "$" + value if value.startswith("$") else value
        if isinstance(value, bytes | bytearray | memoryview):
            self.count(len(value))
            return "$b" + binascii.b2a_base64(bytes(value), newline=False).decode()
        if isinstance(value, list | tuple | dict):
            return self._convert_container(value)
        raise TypeError(f"{self._place()} is of type {type(value).__name__}, and only {_ALLOWED} can be copied")

    def count(self, length: int) -> None:
        """Checks as it goes: a value that holds one list many times over is far larger as text than in memory."""
        self._length += length
        if self._length > _MAX_LENGTH:
            raise ValueError(f"{self._name} is larger than 8 MiB")

    def _convert_container(self, value: list[object] | tuple[object, ...] | dict[object, object]) -> object:
        if id(value) in self._parents:
            raise ValueError(f"{self._place()} contains itself, and a cycle cannot be copied")
        if len(self._parents) == _MAX_DEPTH:
            raise ValueError(f"{self._name} is more than {_MAX_DEPTH} levels deep")
        self.count(1)
        self._parents.append(id(value))
        if isinstance(value, dict):
            converted = {self._checked(key): self._convert_item(str(key), item) for key, item in value.items()}
        else:
            converted = [self._convert_item(index, item) for index, item in enumerate(value)]
        self._parents.pop()
        return converted

    def _convert_item(self, key: str | int, item: object) -> object:
        self._keys.append(key)
        converted = self.convert(item)
        self._keys.pop()
        return converted

    def _checked(self, key: object) -> str:
        if not isinstance(key, str):
            raise TypeError(f"{self._place()} has a key of type {type(key).__name__}, and keys must be str")
        self.count(len(key))
        return key

    def _place(self) -> str:
        return self._name + "".join(f"[{key!r:.40}]" for key in self._keys)


def _needs_no_tag(value: object) -> bool:
    """True of most arguments, which can then go straight to JSON."""
    if type(value) is str:
        return len(value) < _MAX_SIMPLE_LENGTH and value[:1] != "$"
    return value is None or type(value) is bool or (type(value) is int and abs(value) <= _MAX_SAFE_INTEGER)


def encode(value: object, name: str) -> bytes:
    """`name` is what an error calls the value."""
    is_simple = type(value) is tuple and all(map(_needs_no_tag, value))
    text = to_json(value if is_simple else _Encoder(name).convert(value))
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"{name} is larger than 8 MiB")
    # Half of a surrogate pair becomes an escape, which JSON reads back.
    return text.encode(errors="backslashreplace")


def _revived(value: Data) -> Data:
    if isinstance(value, list):
        return [_revived(item) for item in value]
    if isinstance(value, dict):
        return {key: _revived(item) for key, item in value.items()}
    if not isinstance(value, str) or not value.startswith("$"):
        return value
    tag, rest = value[1], value[2:]
    if tag == "n":
        return int(rest, 16)
    if tag == "f":
        return float(rest)
    return binascii.a2b_base64(rest) if tag == "b" else "$" + rest


def decode(text: str) -> Data:
    value = from_json(text)
    return _revived(value) if '"$' in text else value
