"""Says so, where the sandbox lacks something."""

import sys


def explain_missing_module(error: BaseException) -> None:
    """For an exception that ends the program. One that is caught stays as CPython makes it."""
    name = error.name if type(error) is ModuleNotFoundError else None
    if not isinstance(name, str) or "." in name:
        return
    if name in sys.stdlib_module_names:
        error.add_note(f"The standard module {name} is not available in this sandbox.")
    else:
        error.add_note(f"{name} is not available in this sandbox, which has the standard library and your own files.")
