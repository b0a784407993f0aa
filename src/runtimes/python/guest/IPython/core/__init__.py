"""Older programs import the display classes from here."""
