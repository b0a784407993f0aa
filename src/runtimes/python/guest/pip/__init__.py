"""Lets `python -m pip` reach the pip program."""
