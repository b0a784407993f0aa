"""What a program can ask of the page that runs it: to show something, and to call the functions that it offers."""

from _collections_abc import Callable

from _sandglass.page import link as _link
from _sandglass.page.data import Data
from _sandglass.page.link import HostError

__all__ = ["HostError", "display", "host"]


def display(*values: object, id: str | None = None) -> None:
    """Shows each value: a figure, a table, a picture's bytes, a dict by MIME type, or else its text.

    A later display with the same id replaces an earlier one.
    """
    from _sandglass.page import displays

    for value in values:
        displays.display(value, id)


def _function_named(name: str) -> Callable[..., Data]:
    def call(*arguments: object) -> Data:
        return _link.call(name, arguments)

    call.__name__ = call.__qualname__ = name
    return call


class _Host:
    """The page's functions, as attributes. Arguments and results are copied."""

    def __getattr__(self, name: str) -> Callable[..., Data]:
        names = _link.function_names()
        if name not in names:
            raise AttributeError(f"There is no host function {name!r}. The host has {', '.join(names) or 'none'}")
        function = vars(self)[name] = _function_named(name)
        return function

    def __dir__(self) -> list[str]:
        return _link.function_names()

    def __repr__(self) -> str:
        return f"<host functions: {', '.join(dir(self)) or 'none'}>"


host = _Host()
