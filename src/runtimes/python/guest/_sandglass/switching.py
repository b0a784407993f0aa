"""Moves the interpreter from one chain of Python frames to another.

A call from Python to Python uses no C stack: it pushes a frame, and the interpreter's loop goes on. So a function that
changes which frame it returns to has changed threads, on any host and without JSPI. A thread that has C calls in its
chain is different: those share one stack with every other thread's, and must return in order.
"""

from _collections_abc import Callable

from .internals import THREAD_STATE, drop_reference, memory, object_at, words
from .layout import Frame, Thread

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType


def _span(offset: int, count: int) -> slice:
    return slice(offset // 4, offset // 4 + count)


# PyThreadState's fields, as indexes of words.
_RECURSION_LEFT = Thread.recursionLeft // 4
_RECURSION_LIMIT = Thread.recursionLimit // 4
_TRACING = _span(Thread.tracing, 2)
_FRAME = Thread.frame // 4
_HANDLED = Thread.handled // 4
_DICT = Thread.dict // 4
_ASYNC_HOOKS = _span(Thread.generatorHooks, 2)
_CONTEXT = Thread.context // 4
_CONTEXT_VERSION = Thread.contextVersion // 4
_FRAME_STACK = _span(Thread.frameStack, 3)
_OUTERMOST_HANDLED = Thread.outermostHandled // 4
_LOCALS = _span(Thread.locals, 2)
_EVENT_LOOP = _span(Thread.eventLoop, 2)
_STATE_WORDS = _EVENT_LOOP.stop
_FIELDS = range(_STATE_WORDS)
_OWNED = (_DICT, *_FIELDS[_ASYNC_HOOKS], _CONTEXT, *_FIELDS[_LOCALS], *_FIELDS[_EVENT_LOOP])

_PREVIOUS = Frame.previous // 4
_OWNER = Frame.owner
_CALLED_FROM_C = 3

_live = words[THREAD_STATE // 4 : THREAD_STATE // 4 + _STATE_WORDS]


def new_state() -> memoryview:
    """Where a thread's state is kept while another runs."""
    state = memoryview(bytearray(_STATE_WORDS * 4)).cast("I")
    state[_HANDLED] = THREAD_STATE + _OUTERMOST_HANDLED * 4
    return state


def has_c_calls() -> bool:
    """Whether the running thread is inside Python code that C called."""
    frame = _live[_FRAME]
    while frame and memory[frame + _OWNER] < _CALLED_FROM_C:
        frame = words[frame // 4 + _PREVIOUS]
    return frame != 0


def code_of(frame: int) -> "CodeType":
    return object_at(words[(frame + Frame.code) // 4] & ~1)


def _begin(body: Callable[[], None]) -> None:
    words[_live[_FRAME] // 4 + _PREVIOUS] = 0
    body()


def _leave_for(other: memoryview, body: Callable[[], None]) -> None:
    if not other[_FRAME]:
        switch(None, other, body)
    words[_live[_FRAME] // 4 + _PREVIOUS] = other[_FRAME]


def switch(own: memoryview | None, other: memoryview, body: Callable[[], None]) -> None:
    """Goes on as the other thread, which if new runs `body` for ever. Returns when some thread switches back."""
    if own is None:
        state = other
    else:
        own[:] = _live
        # This returns into the other thread's call of `switch`, where `own` is that thread's state.
        _leave_for(other, body)
        state = own
    # No call or loop here: at either, a signal handler or the collector could run on half of a state.
    _live[_FRAME_STACK] = state[_FRAME_STACK]
    _live[_OUTERMOST_HANDLED] = state[_OUTERMOST_HANDLED]
    _live[_TRACING] = state[_TRACING]
    _live[_HANDLED] = state[_HANDLED]
    _live[_DICT] = state[_DICT]
    _live[_ASYNC_HOOKS] = state[_ASYNC_HOOKS]
    _live[_CONTEXT] = state[_CONTEXT]
    _live[_LOCALS] = state[_LOCALS]
    _live[_EVENT_LOOP] = state[_EVENT_LOOP]
    _live[_CONTEXT_VERSION] += 1
    _live[_RECURSION_LEFT] = (_live[_RECURSION_LIMIT] - state[_RECURSION_LIMIT] + state[_RECURSION_LEFT]) & 0xFFFFFFFF
    if own is None:
        _begin(body)


def forget_thread_data() -> None:
    """Frees the running thread's locals and context."""
    for field in _OWNED:
        drop_reference(THREAD_STATE // 4 + field)
    _live[_CONTEXT_VERSION] += 1


def enter_context(address: int) -> int:
    """What Context.run does around its call, which would be one from C. Returns the address to restore."""
    previous = _live[_CONTEXT]
    _live[_CONTEXT] = address
    _live[_CONTEXT_VERSION] += 1
    return previous
