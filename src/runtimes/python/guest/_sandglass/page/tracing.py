"""Records the first steps of the program's own code, and sends each to the page at once, so that a stop loses none.

It uses sys.monitoring and not sys.settrace: the library's code then runs at full speed, and the program's own trace
function, such as doctest's or pdb's, is left alone.
"""

import gc
import sys
from time import perf_counter

from . import link
from .plain_json import to_json
from .snapshots import Entries, Object, Snapshot, named_items

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType

type Scope = tuple[str, list[tuple[str, object]]]

# One of the two ids that CPython has given to no kind of tool.
_TOOL = 4
_EVENTS = sys.monitoring.events
_DISABLE = sys.monitoring.DISABLE
_MAX_FRAMES = 40
_MAX_VARIABLES = 200
# On average. Past it the trace ends early, before it has used up the program's time.
_MAX_VALUES_PER_STEP = 400
_NO_VALUE = object()
_HAS_FAST_LOCALS = 1


def _is_own_code(code: CodeType) -> bool:
    path = str.__str__(code.co_filename)
    if path == "<string>":
        # Also what dataclasses and namedtuple call the code that they write.
        return sys.orig_argv.count("-c") > 0 and "__create_fn__" not in code.co_qualname
    if path.startswith("<"):
        return path.startswith(("<cell ", "<stdin>"))
    return not path.startswith("/usr/") and "/site-packages/" not in path


def _scope_of(frame: FrameType) -> Scope:
    code, names = frame.f_code, frame.f_locals
    # A class's body runs in whatever mapping its metaclass chose.
    is_readable = issubclass(type(names), dict) or code.co_flags & _HAS_FAST_LOCALS or type(names) is _FrameLocals
    variables = named_items(names) if is_readable else []
    # Inside a comprehension, a module's frame has only the loop's variables.
    if code.co_name == "<module>" and names is not frame.f_globals:
        variables = named_items(frame.f_globals) + variables
    return code.co_name, variables


def _type_of_locals() -> type:
    return type(sys._getframe().f_locals)


_FrameLocals = _type_of_locals()


class _Tracer:
    def __init__(self, max_steps: int) -> None:
        self._steps_left = max_steps
        self._work_left = max(max_steps, 1000) * _MAX_VALUES_PER_STEP
        self._spent_seconds = 0.0
        self._refs: dict[int, int] = {}
        self._own_modules = {"__main__"}
        self._last_frames: list[tuple[str, Entries]] = []
        self._last_objects: dict[int, Object] = {}
        # Where a cell's own code last was.
        self.cell_place: tuple[str, int] | None = None

    def on_line(self, code: CodeType, _line: int) -> object:
        return self._on_event("line", code)

    def on_jump(self, code: CodeType, source: int, target: int) -> object:
        """A loop that is all on one line has no other event."""
        lines = {line for start, end, line in code.co_lines() if start <= source < end or start <= target < end}
        return self._on_event("line", code) if target < source and len(lines) == 1 else _DISABLE

    def on_call(self, code: CodeType, _offset: int) -> object:
        if code.co_name != "<module>":
            return self._on_event("call", code)
        name = dict(named_items(sys._getframe(1).f_globals)).get("__name__")
        if type(name) is str and _is_own_code(code):
            self._own_modules.add(name)
        return None

    def on_return(self, code: CodeType, _offset: int, value: object) -> object:
        # A cell is two pieces of code, its last expression and the rest, so `end_cell` records its one return.
        if code.co_name == "<module>" and code.co_filename.startswith("<cell "):
            return None
        return self._on_event("return", code, _NO_VALUE if code.co_name == "<module>" else value)

    def on_exception(self, code: CodeType, _offset: int, error: BaseException) -> None:
        self._on_event("exception", code, error)

    def _on_event(self, event: str, code: CodeType, value: object = _NO_VALUE) -> object:
        try:
            if not _is_own_code(code):
                return _DISABLE
            frame = sys._getframe(2)
            place = code.co_filename, frame.f_lineno or code.co_firstlineno
            if code.co_name == "<module>" and code.co_filename.startswith("<cell "):
                self.cell_place = place
            start = perf_counter()
            self._record_stack(event, place, frame, value)
            self._spent_seconds += perf_counter() - start
        except RecursionError, MemoryError:
            # The program is near a limit, and must be the one to meet it. Even this call may not fit.
            sys.monitoring.set_events(_TOOL, 0)
            self._cut_short()
        return None

    def _cut_short(self) -> None:
        self.cell_place = None
        sys.monitoring.set_events(_TOOL, 0)
        link.add_step(None)

    def _record_stack(self, event: str, place: tuple[str, int], frame: FrameType | None, value: object) -> None:
        # The collector would run finalizers, which are the program's code.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            stack: list[FrameType] = []
            while frame:
                if _is_own_code(frame.f_code):
                    stack.append(frame)
                frame = frame.f_back
            omitted = max(0, len(stack) - _MAX_FRAMES)
            del stack[_MAX_FRAMES - 1 : -1]
            self.record(event, place, [_scope_of(each) for each in stack], omitted, value)
        finally:
            if was_collecting:
                gc.enable()

    def record(self, event: str, place: tuple[str, int], scopes: list[Scope], omitted: int, value: object) -> None:
        """`scopes` has the innermost first, which so gets the first claim on the snapshot's room."""
        if self._steps_left == 0 or self._work_left <= 0:
            self._cut_short()
            return
        snapshot = Snapshot(self._refs, self._own_modules, _is_own_code)
        described = None if value is _NO_VALUE else snapshot.describe(value)
        frames = [(name, _variables_of(snapshot, name, variables)) for name, variables in scopes][::-1]
        # What has not changed since the last step is sent as None.
        last = self._last_frames
        new_frames = [None if last[at : at + 1] == [frame] else frame for at, frame in enumerate(frames)]
        objects = [
            (ref, None if self._last_objects.get(ref) == each else each) for ref, each in snapshot.objects.items()
        ]
        self._last_frames, self._last_objects = frames, snapshot.objects
        self._steps_left -= 1
        self._work_left -= snapshot.work + omitted // 8
        step = to_json([event, *place, new_frames, omitted, objects, described])
        if not link.add_step(step, int(self._spent_seconds * 1000)):
            self._cut_short()


def _variables_of(snapshot: Snapshot, scope_name: str, variables: list[tuple[str, object]]) -> Entries:
    snapshot.work += len(variables) // 8
    is_module = scope_name == "<module>"
    shown = [
        (name, value)
        for name, value in variables
        if not (name.startswith(".") or (name.startswith("__") and name.endswith("__") and name != "__init__"))
        and not (is_module and snapshot.is_import(name, value))
    ]
    return [(name, snapshot.describe(value)) for name, value in shown[-_MAX_VARIABLES:]]


_tracer: _Tracer | None = None


def start(max_steps: int) -> None:
    global _tracer
    tracer = _tracer = _Tracer(max_steps)
    callbacks = {
        _EVENTS.LINE: tracer.on_line,
        _EVENTS.JUMP: tracer.on_jump,
        _EVENTS.PY_START: tracer.on_call,
        _EVENTS.PY_RESUME: tracer.on_call,
        _EVENTS.PY_RETURN: tracer.on_return,
        _EVENTS.PY_YIELD: tracer.on_return,
        _EVENTS.RAISE: tracer.on_exception,
    }
    if sys.monitoring.get_tool(_TOOL) is None:
        sys.monitoring.use_tool_id(_TOOL, "sandglass")
    for event, callback in callbacks.items():
        sys.monitoring.register_callback(_TOOL, event, callback)
    sys.monitoring.set_events(_TOOL, sum(callbacks))


def end_cell(has_failed: bool) -> None:
    global _tracer
    tracer, _tracer = _tracer, None
    if not tracer:
        return
    sys.monitoring.set_events(_TOOL, 0)
    if tracer.cell_place and not has_failed:
        tracer.record(
            "return", tracer.cell_place, [("<module>", named_items(vars(sys.modules["__main__"])))], 0, _NO_VALUE
        )
