"""All that a program can ask of the page: displays, host functions, steps and events."""

from ..late_files import LatePath

__path__ = LatePath(__path__)
