"""`time.tzset`, which the stock build leaves out. The host keeps the zone: see calls/local-zone.ts."""

import os
import time

from .kernel import ask

_YEAR_SECONDS = int(365.25 * 24 * 3600)


def tzset() -> None:
    """Initialize, or reinitialize, the local timezone to the value stored in os.environ['TZ']."""
    ask("setZone", os.environ.get("TZ", ""))
    # As CPython does, this looks at the start and the middle of the year.
    start = int(time.time()) // _YEAR_SECONDS * _YEAR_SECONDS
    january, july = time.localtime(start), time.localtime(start + _YEAR_SECONDS // 2)
    winter, summer = (july, january) if january.tm_gmtoff > july.tm_gmtoff else (january, july)
    time.__dict__.update(
        timezone=-winter.tm_gmtoff,
        altzone=-summer.tm_gmtoff,
        daylight=int(winter.tm_gmtoff != summer.tm_gmtoff),
        tzname=(winter.tm_zone, summer.tm_zone),
    )
