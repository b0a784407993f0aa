"""What libraries want done around each cell of an interpreter, such as showing the figures that it left open."""

from _collections_abc import Callable

before: list[Callable[[], None]] = []
after: list[Callable[[], None]] = []


def run(hooks: list[Callable[[], None]]) -> None:
    for hook in hooks:
        hook()
