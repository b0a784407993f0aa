"""The size of a word, as programs and packages see it.

The interpreter has words of 32 bits. A program was written for 64, and gets the answers that it would get there. An
installed package may have native code that was built for this machine, and sees the truth. engine/hashing.wat,
wide_counts.py and wide_formats.py do the rest.
"""

import sys
from _operator import index

from .internals import set_reference
from .layout import Field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from decimal import Decimal
    from types import FrameType, ModuleType
    from typing import Any

TRUE_MAXSIZE = 2**31 - 1
MAXSIZE = 2**63 - 1
_MODULUS = 2**61 - 1
_PACKAGE_FOLDERS = ("/site-packages", "/dist-packages")
_LIBRARY: str = vars(sys)["_stdlib_dir"]


def _is_package(frame: "FrameType") -> bool:
    """The import system is the innermost Python code while a native module starts."""
    path = frame.f_code.co_filename
    return path.startswith("<frozen importlib") or any(f"{folder}/" in path for folder in _PACKAGE_FOLDERS)


def is_for_program(frame: "FrameType | None") -> bool:
    """Whether a call is the program's. The standard library works for whoever called it."""
    while frame and not _is_package(frame) and frame.f_code.co_filename.startswith((_LIBRARY, "<frozen ")):
        frame = frame.f_back
    return not (frame and _is_package(frame))


def _depend_on_reader(module: "ModuleType", values: dict[str, tuple[object, object]]) -> None:
    """Gives a module attributes that have one value for a package, and another for anything else."""
    scope = vars(module)
    for name in values:
        del scope[name]

    def __dir__() -> list[str]:
        return sorted({*scope, *values} - {"__dir__", "__getattr__"})

    def __getattr__(name: str) -> object:
        if name == "__all__":
            return [each for each in __dir__() if not each.startswith("_")]
        if name not in values:
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")
        true, wide = values[name]
        return true if _is_package(sys._getframe(1)) else wide

    scope.update(__dir__=__dir__, __getattr__=__getattr__)


def _notice_packages(path: str) -> "Any":
    """An import hook. Until a folder of packages is searched, `sys.maxsize` is a plain, quick attribute."""
    if any(folder in path for folder in _PACKAGE_FOLDERS):
        expect_packages()
    raise ImportError


def expect_packages() -> None:
    if vars(sys).get("maxsize") == MAXSIZE:
        _depend_on_reader(sys, {"maxsize": (TRUE_MAXSIZE, MAXSIZE)})


def widen_ctypes(ctypes: "ModuleType") -> None:
    """For the end of the module's import. It has made `c_int` another name of `c_long`, as they have one size."""
    for kind, name in ((ctypes.c_long, "c_int"), (ctypes.c_longlong, "c_long")):
        kind.__name__ = kind.__qualname__ = name
    for kind, name in ((ctypes.c_ulong, "c_uint"), (ctypes.c_ulonglong, "c_ulong")):
        kind.__name__ = kind.__qualname__ = name
    wide = {"c_long": "c_int64", "c_ssize_t": "c_int64", "c_ulong": "c_uint64", "c_size_t": "c_uint64"}
    _depend_on_reader(ctypes, {name: (getattr(ctypes, name), getattr(ctypes, other)) for name, other in wide.items()})


def length(sized: "Any") -> int:
    """What `len` gives after an OverflowError."""
    if type(sized) is range:
        count = (sized[-1] - sized[0]) // sized.step + 1
    else:
        count = index(type(sized).__len__(sized))
    if count > MAXSIZE:
        raise OverflowError("Python int too large to convert to C ssize_t")
    return count


def hash_decimal(number: "Decimal") -> int:
    sign, digits, exponent = number.as_tuple()
    if exponent == "N":
        raise TypeError("Cannot hash a signaling NaN value")
    if isinstance(exponent, str):
        return object.__hash__(number) if exponent == "n" else hash(float(number))
    coefficient = 0
    for digit in digits:
        coefficient = (10 * coefficient + digit) % _MODULUS
    size = coefficient * pow(10, exponent, _MODULUS) % _MODULUS
    return hash(-size if sign else size)


def install() -> None:
    """Before any module has read these."""
    sys.__dict__["maxsize"] = MAXSIZE
    sys.path_hooks.insert(0, _notice_packages)
    facts = {"width": 64, "modulus": _MODULUS, "algorithm": "siphash13", "hash_bits": 64, "seed_bits": 128}
    for name, value in facts.items():
        set_reference(sys.hash_info, Field.tupleItems + 4 * sys.hash_info.__match_args__.index(name), value)
