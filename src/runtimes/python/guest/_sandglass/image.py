"""The last step of the build, after which memory is saved as the image that each run starts from."""

import _signal
import gc
import os
import posix
import sys
import time

from . import local_time, locales, locks, low_level_threads, preloaded, processes, scheduler, shutdown, streams, timers, wide_counts, wide_formats, word_size

# With all that they import. Each one makes every run's reset a little slower.
_COMMON_MODULES = """
    __future__ argparse array asyncio base64 bisect cmath collections.abc concurrent.futures.thread contextlib copy csv
    dataclasses datetime decimal encodings.ascii encodings.latin_1 enum fractions functools hashlib heapq io itertools
    json linecache logging math operator pathlib pickle pprint queue random re runpy statistics string struct tempfile
    textwrap threading traceback typing unicodedata unittest unittest.mock warnings
""".split()


def prepare() -> None:
    time.sleep = scheduler.sleep
    _signal.alarm, _signal.getitimer, _signal.setitimer = timers.alarm, timers.getitimer, timers.setitimer
    time.thread_time, time.thread_time_ns = scheduler.thread_time, scheduler.thread_time_ns
    low_level_threads.install()
    processes.install()
    locks.install()
    for module in (posix, os):
        module.geteuid = module.getgid = module.getegid = posix.getuid
    sys.path[:] = [entry for entry in sys.path if os.path.isdir(entry)]
    time.tzset = local_time.tzset
    locales.install()
    streams.install()
    word_size.install()
    modules = preloaded.load(_COMMON_MODULES) | sys.modules
    wide_counts.install(modules)
    wide_formats.install(modules)
    shutdown.note_image()
    gc.collect()
    # Collections then pass over the image, which makes them quick.
    gc.freeze()
