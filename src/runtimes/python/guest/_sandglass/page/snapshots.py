"""Describes a program's values without running any of its code.

So nothing here calls `repr`, `len`, `iter`, `hash`, `isinstance` or `getattr` on a value or on its class: a subclass or
a metaclass can answer each of those. Every value is read through the slots of the built-in type that it is made of.
No reference outlives a snapshot, so objects die when they otherwise would.
"""

import sys
from _collections import OrderedDict, deque  # pyright: ignore[reportMissingImports]
from _collections_abc import Callable, Iterable
from itertools import islice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# The forms that src/sandbox/exchange/trace.ts reads.
type Value = tuple[str, str, int | None]
type Entries = list[tuple[str, Value]]
type Object = tuple[str, Entries, int]

_MAX_TEXT = 160
_MAX_ENTRIES = 30
_MAX_OBJECTS = 80
_MAX_DEPTH = 24
_MAX_INT_BITS = 2000

_Function = type(lambda: None)
_Builtin = type(len)
_Module = type(sys)
_Namespace = type(sys.implementation)
_GetSet = type(vars(_Function)["__code__"])
_Member = type(vars(_Function)["__globals__"])

_name_of = vars(type)["__name__"].__get__
_module_of = vars(type)["__module__"].__get__
_bases_of = vars(type)["__mro__"].__get__
_namespace_of = vars(type)["__dict__"].__get__
_flags_of = vars(type)["__flags__"].__get__
_arguments_of = vars(BaseException)["args"].__get__
_IMMUTABLE_TYPE = 1 << 8

_SEQUENCES: tuple[tuple[Any, str, str], ...] = (
    (list, "[", "]"),
    (tuple, "(", ")"),
    (set, "{", "}"),
    (frozenset, "{", "}"),
    (deque, "[", "]"),
)
# Written in C, with a `repr` that looks at nothing but their own numbers.
_PLAIN_TYPES = {"NoneType", "ellipsis", "NotImplementedType", "Decimal", "date", "timedelta", "datetime", "time"}


def _shortened(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else text[: _MAX_TEXT - 1] + "…"


def _quoted(base: Any, value: object) -> str:
    text = repr(base.__getitem__(value, slice(_MAX_TEXT)))
    return _shortened(text)


def _atom_text(value: Any, kind: type) -> str | None:
    """For a value that holds no others, and whose identity does not matter."""
    if kind is bool:
        return repr(value)
    if issubclass(kind, int):
        bits = int.bit_length(value)
        return _shortened(int.__repr__(value)) if bits <= _MAX_INT_BITS else f"<int of {bits} bits>"
    if issubclass(kind, str):
        return _quoted(str, value)
    if issubclass(kind, float):
        return float.__repr__(value)
    if issubclass(kind, bytes):
        return _quoted(bytes, value)
    if issubclass(kind, complex):
        return complex.__repr__(value)
    if kind is range:
        bounds = (value.start, value.stop) if value.step == 1 else (value.start, value.stop, value.step)
        return _shortened(f"range({', '.join(str(_atom_text(bound, int)) for bound in bounds)})")
    # A time zone may be a class of the program's.
    if _flags_of(kind) & _IMMUTABLE_TYPE and _name_of(kind) in _PLAIN_TYPES and getattr(value, "tzinfo", None) is None:
        return _shortened(repr(value))
    return None


def named_items(mapping: Any) -> list[tuple[str, object]]:
    """For a dict, or a view that the interpreter made. A look-up could compare a name with the program's keys."""
    items = dict.items(mapping) if issubclass(type(mapping), dict) else mapping.items()
    return [(name, value) for name, value in items if type(name) is str]


def _attributes_of(value: object, kind: type) -> dict[str, object]:
    found: dict[str, object] = {}
    for base in _bases_of(kind)[:-1]:
        for name, member in named_items(_namespace_of(base)):
            descriptor: Any = member
            if type(member) is not _Member and (name != "__dict__" or type(member) is not _GetSet):
                continue
            try:
                held = descriptor.__get__(value)
            except AttributeError, TypeError:
                # An empty slot, or one that was borrowed from another class.
                continue
            found.update(named_items(held) if name == "__dict__" and issubclass(type(held), dict) else [(name, held)])
    return found


def _field_names(kind: type) -> tuple[str, ...]:
    """Those of a named tuple."""
    for base in _bases_of(kind)[:-2]:
        fields = dict(named_items(_namespace_of(base))).get("_fields")
        if type(fields) is tuple and all(type(field) is str for field in fields):
            return fields
    return ()


class Snapshot:
    """The values at one step."""

    def __init__(self, refs: dict[int, int], own_modules: set[str], is_own_code: Callable[[Any], bool]) -> None:
        self.objects: dict[int, Object] = {}
        # How many values it has looked at.
        self.work = 0
        self._refs = refs
        self._own_modules = own_modules
        self._is_own_code = is_own_code
        self._seen: dict[int, Value] = {}
        self._opened = 0

    def is_import(self, name: str, value: Any) -> bool:
        """True of a library's function or class under its own name, such as `from turtle import *` brings."""
        kind = type(value)
        if kind is _Function:
            return not self._is_own_code(value.__code__) and str.__eq__(value.__name__, name)
        if kind is _Builtin:
            return value.__name__ == name
        return issubclass(kind, type) and not self._is_own_class(value) and str.__eq__(_name_of(value), name)

    def describe(self, value: Any, depth: int = 0) -> Value:
        self.work += 1
        kind = type(value)
        if kind is int and -(2**62) < value < 2**62:
            return "int", str(value), None
        if known := self._seen.get(id(value)):
            return known
        name = _shortened(str.__str__(_name_of(kind)))
        if (text := _atom_text(value, kind)) is not None:
            return name, text, None
        ref = self._refs.setdefault(id(value), len(self._refs) + 1)
        # What it looks like from inside itself.
        self._seen[id(value)] = name, "[...]" if kind is list else "{...}" if kind is dict else "...", ref
        is_too_much = depth >= _MAX_DEPTH or self._opened >= _MAX_OBJECTS
        text = self._opaque_text(value, kind) or (None if is_too_much else self._open(value, name, ref, depth + 1))
        described = self._seen[id(value)] = name, _shortened(text or f"<{name}>"), ref
        return described

    def _is_own_class(self, kind: type) -> bool:
        try:
            module = _module_of(kind)
        except AttributeError:
            return False
        return type(module) is str and module in self._own_modules

    def _opaque_text(self, value: Any, kind: type) -> str | None:
        if kind is _Function or kind is _Builtin:
            return f"<function {str.__str__(value.__name__)}>"
        if issubclass(kind, type):
            return f"<class {str.__str__(_name_of(value))}>"
        if kind is _Module:
            name = next((held for key, held in dict.items(vars(value)) if type(key) is str and key == "__name__"), None)
            return f"<module {name}>" if type(name) is str else None
        if issubclass(kind, bytearray):
            return _quoted(bytearray, value)
        return None

    def _open(self, value: Any, name: str, ref: int, depth: int) -> str | None:
        """Lists a container's or an instance's entries, and gives its text. None for a library's object."""
        kind = type(value)
        self._opened += 1
        if issubclass(kind, dict):
            entries, count = self._entries_of_dict(value, depth), dict.__len__(value)
            inside = self._joined([f"{key}: {item[1]}" for key, item in entries], count)
            text = f"{{{inside}}}" if kind is dict else f"{name}({{{inside}}})"
        elif sequence := next((each for each in _SEQUENCES if issubclass(kind, each[0])), None):
            entries, count, text = self._open_sequence(value, name, sequence, depth)
        elif issubclass(kind, BaseException):
            return f"{name}({', '.join(self.describe(each, depth)[1] for each in _arguments_of(value)[:_MAX_ENTRIES])})"
        elif self._is_own_class(kind) or kind is _Namespace:
            attributes = _attributes_of(value, kind)
            if type(member := attributes.get("_name_")) is str and "_value_" in attributes:
                return f"{name}.{member}"
            # What a library's base class keeps to itself would bury the program's own attributes.
            shows_all = all(map(self._is_own_class, _bases_of(kind)[:-1]))
            shown = [(key, held) for key, held in attributes.items() if shows_all or not key.startswith("_")]
            entries, count = self._entries(shown, depth), len(shown)
            text = f"{name}({self._joined([f'{key}={item[1]}' for key, item in entries], count)})"
        else:
            self._opened -= 1
            return None
        self.objects[ref] = name, entries, count - len(entries)
        return text

    def _entries(self, items: Iterable[tuple[str, object]], depth: int) -> Entries:
        return [(_shortened(label), self.describe(item, depth)) for label, item in islice(items, _MAX_ENTRIES)]

    def _entries_of_dict(self, value: Any, depth: int) -> Entries:
        pairs = list(islice(dict.items(value), _MAX_ENTRIES))
        # An OrderedDict has an order of its own, and to follow that it hashes each key.
        if type(value) is OrderedDict and all(type(key) is str or type(key) is int for key in dict.keys(value)):
            self.work += len(value) // 8
            pairs = list(islice(value.items(), _MAX_ENTRIES))
        return [(self.describe(key, depth)[1], self.describe(item, depth)) for key, item in pairs]

    def _open_sequence(self, value: Any, name: str, how: tuple[Any, str, str], depth: int) -> tuple[Entries, int, str]:
        base, opening, closing = how
        kind, count = type(value), base.__len__(value)
        if base is tuple and kind is not tuple and len(fields := _field_names(kind)) == count > 0:
            entries = self._entries(zip(fields, tuple.__iter__(value), strict=True), depth)
            return entries, count, f"{name}({self._joined([f'{key}={item[1]}' for key, item in entries], count)})"
        is_set = opening == "{"
        items = (("" if is_set else str(index), item) for index, item in enumerate(base.__iter__(value)))
        entries = self._entries(items, depth)
        comma = "," if base is tuple and count == 1 else ""
        text = f"{opening}{self._joined([item[1] for _, item in entries], count)}{comma}{closing}"
        if is_set and count == 0:
            return entries, count, f"{name}()"
        return entries, count, text if kind is list or kind is tuple or kind is set else f"{name}({text})"

    @staticmethod
    def _joined(texts: list[str], count: int) -> str:
        return ", ".join(texts if len(texts) == count else [*texts, "…"])
