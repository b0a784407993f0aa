"""matplotlib's backend: `plt.show()` makes a display of each open figure, and so does the end of a cell."""

import io
import itertools
import os
import sys
from typing import Any

# matplotlib is not part of the library, so the checker cannot see it.
from matplotlib import is_interactive  # pyright: ignore[reportMissingImports]
from matplotlib._pylab_helpers import Gcf  # pyright: ignore[reportMissingImports]
from matplotlib.backend_bases import FigureManagerBase  # pyright: ignore[reportMissingImports]
from matplotlib.backends.backend_agg import FigureCanvasAgg  # pyright: ignore[reportMissingImports]

from .. import cell_hooks
from . import displays

_numbers = itertools.count(1)


def png_of(figure: Any) -> bytes:
    """Trimmed to what is drawn, as in a notebook, so that no label is cut off."""
    file = io.BytesIO()
    figure.savefig(file, format="png", bbox_inches="tight")
    return file.getvalue()


def _description_of(figure: Any) -> str:
    """For a reader who cannot see it."""
    titles = [title for title in (figure.get_suptitle(), *(axes.get_title() for axes in figure.axes)) if title]
    return f"{figure!r} {'; '.join(titles)}".rstrip()


class FigureManager(FigureManagerBase):
    # Set once it has been shown and left open, so that `plt.pause` and its kin move one picture.
    _display_id: str | None = None

    def show(self) -> None:
        self._display_id = self._display_id or f"figure-{os.getpid()}-{next(_numbers)}"
        self.display()

    def display(self) -> None:
        figure = self.canvas.figure
        displays.show({"image/png": png_of(figure), "text/plain": _description_of(figure)}, self._display_id)

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        if block or (block is None and not is_interactive()):
            # As if the reader had looked at each window and closed it.
            _show_and_close()
            return
        for manager in _managers():
            manager.show()


class FigureCanvas(FigureCanvasAgg):
    manager_class = FigureManager


def _managers() -> list[FigureManager]:
    ours = [manager for manager in Gcf.get_all_fig_managers() if isinstance(manager, FigureManager)]
    return sorted(ours, key=lambda manager: manager.num)


def _show_and_close() -> None:
    managers = _managers()
    try:
        for manager in managers:
            manager.display()
    finally:
        # Also one that cannot be drawn, or each later cell would fail on it.
        for manager in managers:
            sys.modules["matplotlib.pyplot"].close(manager.canvas.figure)


cell_hooks.after.append(_show_and_close)
