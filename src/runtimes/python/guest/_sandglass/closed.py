"""Says so, where the sandbox lacks something."""

import sys


# CPython's words for a number that its 32 bits cannot hold.
_TOO_WIDE = ("to convert to C ssize_t", "to convert to C long", "to convert to C size_t", "index-sized integer", "in C ssize_t")


def explain(error: BaseException) -> None:
    """For an exception that ends the program. One that is caught stays as CPython makes it."""
    message = error.args[0] if len(error.args) == 1 and type(error.args[0]) is str else ""
    if type(error) is OverflowError and message.endswith(_TOO_WIDE):
        error.add_note("A count or size of 2**31 or more is too large for this sandbox's 32-bit Python.")
    elif message == "unsupported locale setting":
        error.add_note("That locale is not available in this sandbox, which has C and C.UTF-8.")
    else:
        _explain_missing_module(error)


def _explain_missing_module(error: BaseException) -> None:
    name = error.name if type(error) is ModuleNotFoundError else None
    if not isinstance(name, str) or "." in name:
        return
    if name in sys.stdlib_module_names:
        error.add_note(f"The standard module {name} is not available in this sandbox.")
    elif "_sandglass.packages" in sys.modules:
        error.add_note(f"{name} is not available in this sandbox: it is not among the packages of pythonPackages().")
    else:
        error.add_note(
            f"{name} is not available in this sandbox, which has the standard library and your own files. "
            "For numpy, pandas, matplotlib and more, pass runtimes: [pythonPackages()] from "
            '"sandglass/python-packages", or --python-packages to the sandglass command.'
        )
