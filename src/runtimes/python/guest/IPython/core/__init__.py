# ruff: noqa: N999
"""Older programs import the display classes from here."""
