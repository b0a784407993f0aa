/** Our changes to the standard library. Each text to find must occur exactly once. */
export const EDITS: readonly (readonly [file: string, find: string | RegExp, replacement: string])[] = [
  // Threads. See guest/_sandglass/switching.py for why a thread's own function must not be called from C.
  ["threading.py", "\nimport _thread\n", "\nfrom _sandglass import scheduler as _scheduler, threads as _thread\n"],
  ["threading.py", "\ndel _thread\n", "\n_call, _call_in = _thread.call, _thread.call_in\ndel _thread\n"],
  ["threading.py", "self._context.run(self.run)", "_call_in(self._context, self.run)"],
  ["threading.py", "self._target(*self._args, **self._kwargs)", "_call(self._target, self._args, self._kwargs)"],
  ["threading.py", "self.function(*self.args, **self.kwargs)", "_call(self.function, self.args, self.kwargs)"],
  ["threading.py", "        return self._flag\n", "        _scheduler.poll()\n        return self._flag\n"],
  [
    "queue.py",
    "try:\n    from _queue import SimpleQueue\nexcept ImportError:\n    SimpleQueue = None",
    "SimpleQueue = None",
  ],
  ["concurrent/futures/thread.py", "return fn(*args, **kwargs)", "return threading._call(fn, args, kwargs)"],

  ["asyncio/threads.py", "functools.partial(ctx.run, func,", "functools.partial(call_in, ctx, func,"],
  ["asyncio/threads.py", "from . import events\n", "from _sandglass.threads import call_in\nfrom . import events\n"],
  ["asyncio/base_events.py", "self._selector.select(timeout)", "_select(self._selector, timeout)"],
  [
    "asyncio/base_events.py",
    "from . import constants\n",
    "from _sandglass.event_loop import select as _select\nfrom . import constants\n",
  ],
  ["asyncio/selector_events.py", "socket.socketpair()", "wake_up_pair()"],
  [
    "asyncio/selector_events.py",
    "from . import base_events\n",
    "from _sandglass.event_loop import wake_up_pair\nfrom . import base_events\n",
  ],

  ["subprocess.py", /_can_fork_exec = sys\.platform not in .*/, "_can_fork_exec = True"],
  [
    "subprocess.py",
    "from _posixsubprocess import fork_exec as _fork_exec",
    "from _sandglass.processes import fork_exec as _fork_exec, time_limited as _time_limited",
  ],
  ["subprocess.py", "\n    def communicate(", "\n    @_time_limited\n    def communicate("],
  ["subprocess.py", "\n    def wait(", "\n    @_time_limited\n    def wait("],
  [
    "shutil.py",
    "def _access_check(fn, mode):\n",
    `def _access_check(fn, mode):
    from _sandglass.processes import is_program
    if is_program(fn):
        return not mode & os.W_OK
`,
  ],

  [
    "socket.py",
    "import _socket\nfrom _socket import *\n",
    "from _sandglass import sockets as _socket\nfrom _sandglass.sockets import *\n",
  ],
  ["selectors.py", "self._selector.poll(timeout)\n", "_wait_for(self._selector, timeout and timeout / 1000)\n"],
  ["selectors.py", "\nimport sys\n", "\nimport sys\nfrom _sandglass.sockets import wait_for as _wait_for\n"],
  [
    "ssl.py",
    "        return SSLSocket._create(\n",
    `        if not server_side:
            from _sandglass.sockets import secure
            return secure(sock)
        return SSLSocket._create(
`,
  ],

  // Words of 64 bits. See guest/_sandglass/word_size.py.
  ["compression/_common/_streams.py", "self.read(sys.maxsize)", "self.read(2**31 - 1)"],
  [
    "ctypes/__init__.py",
    "\n_reset_cache()\n",
    `
_reset_cache()

from _sandglass.word_size import widen_ctypes as _widen
_widen(_sys.modules[__name__])
`,
  ],
  [
    "functools.py",
    "try:\n    from _functools import _lru_cache_wrapper\n",
    "_wide_cache_wrapper = _lru_cache_wrapper\ntry:\n    from _functools import _lru_cache_wrapper\n",
  ],
  [
    "functools.py",
    "    def decorating_function(user_function):\n        wrapper = _lru_cache_wrapper(",
    `    def decorating_function(user_function):
        wrapper = (_wide_cache_wrapper if maxsize and maxsize >= 2**31 else _lru_cache_wrapper)(`,
  ],
  // C would seed with the narrow hash of a float.
  ["random.py", "        super().seed(a)\n", "        super().seed(hash(a) % 2**64 if isinstance(a, float) else a)\n"],

  ["hashlib.py", "from _hashlib import pbkdf2_hmac", "from _sandglass.key_derivation import pbkdf2_hmac"],
  ["hashlib.py", "from _hashlib import scrypt", "from _sandglass.key_derivation import scrypt"],

  [
    "traceback.py",
    "            co = f.f_code\n            filename = co.co_filename\n",
    `            co = f.f_code
            filename = co.co_filename
            if filename.startswith(f"{sys._stdlib_dir}/_sandglass/"):
                continue
`,
  ],
  [
    "traceback.py",
    "def _print_exception_bltin(exc, /):\n",
    `def _print_exception_bltin(exc, /):
    from _sandglass.closed import explain
    explain(exc)
`,
  ],

  [
    "getpass.py",
    "def fallback_getpass(prompt='Password: ', stream=None, *, echo_char=None):\n",
    `def fallback_getpass(prompt='Password: ', stream=None, *, echo_char=None):
    from _sandglass.page import hide_input, is_input_live
    if sys.stdin is sys.__stdin__ and is_input_live():
        hide_input(True)
        try:
            return _raw_input(prompt, stream)
        finally:
            hide_input(False)
`,
  ],

  // Pyodide's own changes, which lead to its JavaScript bridge.
  ["zoneinfo/_common.py", / {8}import sys\n {8}if "tzdata" not in sys\.modules:\n.*\n.*\n.*\n.*\n/, ""],
  ["webbrowser.py", 'from js import window\n\n    window.open(url, "_blank")', "return False"],
];
