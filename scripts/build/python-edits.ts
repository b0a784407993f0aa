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

  // True of every host's TLS, and urllib3 asks for it.
  ["ssl.py", "HAS_NEVER_CHECK_COMMON_NAME = False", "HAS_NEVER_CHECK_COMMON_NAME = True"],

  // multiprocessing. See guest/_sandglass/workers.py.
  [
    "multiprocessing/util.py",
    "    import _posixsubprocess\n",
    "    from _sandglass import processes as _posixsubprocess\n",
  ],
  ["multiprocessing/connection.py", "    default_family = 'AF_UNIX'\n", ""],
  [
    "multiprocessing/connection.py",
    "        _write = os.write\n        _read = os.read\n",
    "        from _sandglass.workers import read as _read, write as _write\n",
  ],
  // No semaphore or shared memory has a name, so no process has to clean up after the others.
  [
    "multiprocessing/popen_spawn_posix.py",
    / {8}from \. import resource_tracker\n.*\n.*\n/,
    "        tracker_fd = None\n",
  ],
  ["multiprocessing/spawn.py", / {8}from \. import resource_tracker\n.*\n/, ""],
  // A parent that has asked about a child is known not to be about to write to it. See engine-stack.ts.
  [
    "multiprocessing/popen_spawn_posix.py",
    "            self.sentinel = parent_r\n",
    "            self.sentinel = parent_r\n            self.poll()\n",
  ],
  [
    "multiprocessing/popen_spawn_posix.py",
    "            self._fds.extend([child_r, child_w])\n",
    "            self._fds.extend([child_r, child_w])\n            cmd.append(prep_data.get('init_main_from_path', ''))\n",
  ],
  [
    "multiprocessing/spawn.py",
    "            d['init_main_from_path'] = os.path.normpath(main_path)\n",
    `            d['init_main_from_path'] = os.path.normpath(main_path)
            from _sandglass.workers import read_main
            d['main_source'] = read_main(main_path)
`,
  ],
  [
    "multiprocessing/spawn.py",
    "    elif 'init_main_from_path' in data:\n",
    `    elif data.get('main_source') is not None:
        from _sandglass.workers import run_main
        old_main_modules.append(sys.modules['__main__'])
        run_main(data['init_main_from_path'], data['main_source'])
    elif 'init_main_from_path' in data:
`,
  ],
  // A fork server's children are like spawned ones in all that a program can see.
  ["multiprocessing/context.py", "from .popen_forkserver import Popen", "from .popen_spawn_posix import Popen"],
  ["multiprocessing/context.py", "if not reduction.HAVE_SEND_HANDLE:\n", "if False:\n"],
  [
    "multiprocessing/context.py",
    "            from .popen_fork import Popen\n            return Popen(process_obj)\n",
    `            raise OSError("The start method 'fork' is not available in this sandbox, which has 'spawn' and 'forkserver'")\n`,
  ],
  // A thread must not wait inside a call from C.
  [
    "multiprocessing/process.py",
    "self._target(*self._args, **self._kwargs)",
    "threading._call(self._target, self._args, self._kwargs)",
  ],
  [
    "multiprocessing/pool.py",
    "for taskseq, set_length in iter(taskqueue.get, None):\n",
    "while (entry := taskqueue.get()) is not None:\n            taskseq, set_length = entry\n",
  ],
  ["multiprocessing/managers.py", "func(c, *args, **kwds)", "threading._call(func, (c, *args), kwds)"],
  ["multiprocessing/managers.py", "res = function(*args, **kwds)", "res = threading._call(function, args, kwds)"],
  [
    "concurrent/futures/process.py",
    "call_item.fn(*call_item.args, **call_item.kwargs)",
    "threading._call(call_item.fn, call_item.args, call_item.kwargs)",
  ],
  ["multiprocessing/pool.py", "(True, func(*args, **kwds))", "(True, threading._call(func, args, kwds))"],
  ["multiprocessing/pool.py", "list(map(*args))", "[threading._call(args[0], (item,), {}) for item in args[1]]"],
  [
    "multiprocessing/pool.py",
    "list(itertools.starmap(args[0], args[1]))",
    "[threading._call(args[0], tuple(items), {}) for items in args[1]]",
  ],

  // Only `python -m asyncio ps` needs it, to look into another process.
  ["asyncio/tools.py", "from _remote_debugging import RemoteUnwinder, FrameInfo\n", ""],
  [
    "asyncio/tools.py",
    "    unwinder = RemoteUnwinder(",
    "    from _remote_debugging import RemoteUnwinder\n    unwinder = RemoteUnwinder(",
  ],
  [
    "hashlib.py",
    "    raise ValueError('unsupported hash type ' + name)",
    "    from _sandglass.digests import constructor_of\n    return constructor_of(name)",
  ],
  [
    "hashlib.py",
    "    _hashlib = None\n",
    "    _hashlib = None\n    algorithms_available |= {'ripemd160', 'sha512_224', 'sha512_256'}\n",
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
    from _sandglass.kernel import ask
    if sys.stdin is sys.__stdin__ and ask("page.isInputLive"):
        ask("page.hideInput", True)
        try:
            return _raw_input(prompt, stream)
        finally:
            ask("page.hideInput", False)
`,
  ],

  // Pyodide's own changes, which lead to its JavaScript bridge.
  ["zoneinfo/_common.py", / {8}import sys\n {8}if "tzdata" not in sys\.modules:\n.*\n.*\n.*\n.*\n/, ""],
  ["webbrowser.py", 'from js import window\n\n    window.open(url, "_blank")', "return False"],
];
