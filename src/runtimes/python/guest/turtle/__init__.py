"""Turtle graphics, to the standard library's documented API. The drawing is an SVG on the page, and there is no Tk.

from turtle import *

for side in range(4):
    forward(100)
    left(90)
done()
"""

# ruff: noqa: E402, F401, F403
from _sandglass.late_files import LatePath

__path__ = LatePath(__path__)

from ._exports import *
from ._exports import __all__
from ._navigator import TNavigator, TurtleGraphicsError
from ._pen import TPen
from ._screen import TurtleScreen as _Screen
