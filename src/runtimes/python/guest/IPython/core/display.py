"""Older programs import the display classes from here."""

from ..display import HTML, JSON, SVG, Image, Latex, Markdown, Math, clear_output, display

__all__ = ["HTML", "JSON", "SVG", "Image", "Latex", "Markdown", "Math", "clear_output", "display"]
