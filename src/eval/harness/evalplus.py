"""HumanEval+ and MBPP+ have inputs but no answers. The reference's run records its outputs, and a sample's compares."""

import copy
import math
import pickle
import reprlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import judging
from mbpp_inputs import restore_types

OUTPUTS = judging.FOLDER / "outputs.pickle"

# EvalPlus picks these by the function's name.
ANY_ORDER = {
    *("similar_elements", "find_char_long", "common_in_nested_lists", "extract_singly"),
    *("larg_nnum", "intersection_array", "find_dissimilar", "Diff"),
}
MATCH_OR_NONE = {"check_str", "text_match_three", "text_starta_endb"}

job = judging.take_json("job.json")
task = judging.take_json("task.json")
name: str = task["entry_point"]
is_mbpp: bool = job["isMbpp"]


def inputs_of(part: str) -> list[Any]:
    # One task has `{}` for "none".
    inputs: list[Any] = list(task[f"{part}_input"])
    return restore_types(task["task_id"], inputs) if is_mbpp else inputs


def load_function() -> Callable[..., Any]:
    names: dict[str, Any] = {}
    exec(judging.compile_sample(), names)
    if name not in names:
        raise NameError(f"the sample defines no {name}")
    return names[name]


def record() -> None:
    with OUTPUTS.open("wb") as file:
        for part in ("base", "plus"):
            function = load_function()
            for arguments in inputs_of(part):
                output = function(*arguments)
                pickle.dump(output is not None if is_mbpp and name in MATCH_OR_NONE else output, file)


def is_close(actual: Any, expected: Any, tolerance: float) -> bool:
    """As numpy's `allclose` with an `rtol` of 1e-7. It has no type for an integer past 64 bits."""
    if isinstance(expected, list | tuple):
        pairs: Iterator[tuple[Any, Any]] = zip(actual, expected, strict=False)
        is_same_shape = isinstance(actual, list | tuple) and len(actual) == len(expected)
        return is_same_shape and all(is_close(*pair, tolerance) for pair in pairs)
    for value in (actual, expected):
        if not isinstance(value, int | float | complex) or (isinstance(value, int) and abs(value) >= 2**64):
            return False
    return actual == expected or abs(actual - expected) <= tolerance + 1e-7 * abs(expected) < math.inf


def is_floats(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) > 0 and all(isinstance(item, float) for item in value)
    return isinstance(value, float)


def is_other_reading(arguments: Any, actual: Any, tolerance: float) -> bool:
    """Four of MBPP's texts can be read in two ways, and EvalPlus takes either."""
    if name == "surface_Area":
        edge, height = arguments
        return abs(actual - round(edge**2 + 2 * edge * math.sqrt((edge / 2) ** 2 + height**2))) <= tolerance
    if name == "digit_distance_nums":
        width = max(len(str(number)) for number in arguments)
        digits = zip(*(str(number).zfill(width) for number in arguments), strict=True)
        return actual == sum(abs(int(first) - int(second)) for first, second in digits)
    return name == "are_equivalent" or (name == "sum_div" and actual == 0)


def is_right(arguments: Any, actual: Any, expected: Any, tolerance: float) -> bool:
    if not is_mbpp and name == "find_zero":
        # A polynomial has several roots.
        return abs(sum(factor * math.pow(actual, power) for power, factor in enumerate(arguments[0]))) <= tolerance
    if is_mbpp and name in ANY_ORDER:
        is_equal = set(actual) == set(expected)
    elif is_mbpp and name in MATCH_OR_NONE:
        is_equal = expected == (actual if isinstance(actual, bool) else actual is not None)
    else:
        is_equal = actual == expected or (is_mbpp and is_other_reading(arguments, actual, tolerance))
    return is_equal or (tolerance != 0 and type(actual) is type(expected) and is_close(actual, expected, tolerance))


def compare(part: str, outputs: IO[bytes]) -> None:
    function = load_function()
    tolerance: float = task["atol"]
    for index, arguments in enumerate(inputs_of(part)):
        expected = pickle.load(outputs)
        # From the first float on, as in EvalPlus.
        if tolerance == 0 and is_floats(expected):
            tolerance = 1e-6
        given = copy.deepcopy(arguments)
        try:
            actual = function(*given)
            if not is_right(given, actual, expected, tolerance):
                raise AssertionError(f"expected {reprlib.repr(expected)}, got {reprlib.repr(actual)}")
        except BaseException as error:
            error.add_note(f"on {part} input {index + 1}: {name}({', '.join(map(reprlib.repr, arguments))})")
            raise


def main() -> None:
    if job["records"]:
        record()
        return
    with OUTPUTS.open("rb") as outputs:
        OUTPUTS.unlink()
        compare("base", outputs)
        judging.say(job["baseLine"])
        compare("plus", outputs)


with judging.silenced():
    main()
judging.say(job["finishedLine"])
