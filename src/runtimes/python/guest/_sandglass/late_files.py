"""Some of our packages have only their `__init__.py` in the library. The rest is fetched when it is first wanted."""

from _collections_abc import Iterator

from .kernel import ask


class LatePath(list[str]):
    """Such a package's `__path__`, which the import system goes through for each of its modules."""

    def __iter__(self) -> Iterator[str]:
        # Each time, since a process that starts from an image has the modules of another, and not its files.
        ask("page.mount")
        return super().__iter__()
