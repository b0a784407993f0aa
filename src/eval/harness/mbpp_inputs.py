"""JSON has no tuples, sets or complex numbers. This lists, by task, which of MBPP+'s arguments were which."""

from collections.abc import Callable
from typing import Any

type Convert = Callable[[Any], Any]


def same(value: Any) -> Any:
    return value


def each(convert: Convert, make: Convert = list) -> Convert:
    return lambda items: make(convert(item) for item in items)


def first(*converts: Convert) -> Convert:
    """Converts the first arguments, and leaves the rest."""
    return lambda values: [
        *(convert(value) for convert, value in zip(converts, values, strict=False)),
        *values[len(converts) :],
    ]


def tuple_if_list(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def all_tuples(value: Any) -> Any:
    return tuple(map(all_tuples, value)) if isinstance(value, list) else value


def set_or_empty_dict(value: Any) -> Any:
    return set(value) if isinstance(value, list) and value else {}


def tuples_by_key(value: Any) -> Any:
    return {key: tuple(items) for key, items in value.items()}


CONVERSIONS: list[tuple[str, Convert]] = [
    ("2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726 740 744 809", each(tuple)),
    ("63 64 70 94 120 237 272 299 400 409 417 438 473 614 780", each(each(tuple))),
    ("259 401 445", each(each(tuple, tuple))),
    ("580 615 791", all_tuples),
    ("75 413 444 753", first(each(tuple))),
    ("250 307 405 446 617 720 763 808", first(tuple)),
    ("106 750", first(same, tuple)),
    ("115", first(each(set_or_empty_dict))),
    ("124", first(float, complex)),
    ("252", first(complex)),
    ("278", first(each(tuple_if_list, tuple))),
    ("722", first(tuples_by_key)),
]


def restore_types(task_id: str, inputs: list[Any]) -> list[Any]:
    number = task_id.rpartition("/")[2]
    convert = next((convert for numbers, convert in CONVERSIONS if number in numbers.split()), same)
    return [convert(arguments) for arguments in inputs]
