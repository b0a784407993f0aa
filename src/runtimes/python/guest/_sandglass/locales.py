"""Refuses the locales that are not here. The C library would accept any name, and go on formatting as C does."""

import _locale
import os

from .interception import Call, intercept
from .layout import Trigger

_CATEGORIES = ("LC_CTYPE", "LC_NUMERIC", "LC_TIME", "LC_COLLATE", "LC_MONETARY", "LC_MESSAGES")


def _is_present(name: str) -> bool:
    return name in ("C", "POSIX") or name.lower() in ("c.utf-8", "c.utf8")


def _chosen_by_environment(category: int) -> list[str]:
    variables = [name for name in _CATEGORIES if category in (_locale.LC_ALL, getattr(_locale, name))]
    return [os.environ.get("LC_ALL") or os.environ.get(name) or os.environ.get("LANG") or "C" for name in variables]


def _set_locale(call: Call) -> object:
    wanted = call.get(1)
    if isinstance(wanted, str):
        # What `setlocale` returns for LC_ALL may list one name for each category.
        names = wanted.split(";") if wanted else _chosen_by_environment(call.get(0))
        if not all(map(_is_present, names)):
            raise call.receiver.Error("unsupported locale setting")
    return call.proceed()


def install() -> None:
    intercept(_locale, "setlocale", _set_locale, Trigger.always)
