"""Ends a process as CPython does, but takes apart only the program's own modules."""

import _io
import _weakref
import atexit
import builtins
import gc
import sys

_image_modules: set[str] = set()
_builtins: dict[str, object] = {}
_is_stream = type.__instancecheck__.__get__(_io._IOBase)


def note_image() -> None:
    _image_modules.update(sys.modules.keys() - {"__main__"})
    _builtins.update(vars(builtins))


def _wait_for_threads() -> None:
    try:
        # The module of that name may be the program's own.
        if wait := getattr(sys.modules.get("threading"), "_shutdown", None):
            wait()
    except BaseException as error:
        sys.__excepthook__(type(error), error, error.__traceback__)


def _flush_standard_streams() -> bool:
    """False if stdout has lost something."""
    is_whole = True
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name, None)
        try:
            if stream is not None and not getattr(stream, "closed", False):
                stream.flush()
        except Exception as error:
            is_whole = False
            if name == "stdout" and sys.__stderr__ and not sys.__stderr__.closed:
                sys.__stderr__.write(f"Exception ignored on flushing sys.stdout:\n{type(error).__name__}: {error}\n")
    return is_whole


def _flush_open_files() -> None:
    """The collector may close a file before the buffer in front of it, and never frees one that the image holds."""
    try:
        streams = list(filter(_is_stream, gc.get_objects()))
    except Exception:
        return
    for stream in streams:
        try:
            if type(stream).__module__ == "_io" and not stream.closed:
                stream.flush()
        except Exception:
            # As when CPython closes a file that nothing refers to.
            pass


def _is_the_programs(name: str, module: object) -> bool:
    if name in _image_modules or not issubclass(type(module), type(sys)):
        return False
    # Attribute access would wake a lazily loaded module.
    origin = getattr(object.__getattribute__(module, "__dict__").get("__spec__"), "origin", None)
    return name == "__main__" or not str(origin).startswith((sys._stdlib_dir, "built-in", "frozen"))


def _release_modules() -> None:
    names = [name for name, module in list(sys.modules.items()) if _is_the_programs(name, module)]
    survivors = [_weakref.ref(sys.modules[name]) for name in names]
    for name in names:
        sys.modules.pop(name, None)
    gc.collect()
    for reference in reversed(survivors):
        if (module := reference()) is not None:
            scope = object.__getattribute__(module, "__dict__")
            for key in sorted(scope.keys() - {"__builtins__"}, key=lambda key: not str(key).startswith("_")):
                scope[key] = None


def finish() -> bool:
    _wait_for_threads()
    atexit._run_exitfuncs()
    is_whole = _flush_standard_streams()
    vars(builtins).update(_builtins)
    sys.last_exc = sys.last_value = sys.last_traceback = None
    sys.stdin, sys.stdout, sys.stderr = sys.__stdin__, sys.__stdout__, sys.__stderr__
    _flush_open_files()
    _release_modules()
    _flush_open_files()
    return is_whole
