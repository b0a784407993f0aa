"""Moves the interpreter from one chain of Python frames to another.

A call from Python to Python uses no C stack: it pushes a frame, and the interpreter's loop goes on. So a function that
changes which frame it returns to has changed threads, on any host and without JSPI. A thread that has C calls in its
chain is different: those share one stack with every other thread's, and must return in order.
"""

from _collections_abc import Callable

from .internals import THREAD_STATE, drop_reference, words

# PyThreadState's fields, as indexes of words.
_RECURSION_LEFT = 8
_RECURSION_LIMIT = 9
_TRACING = slice(11, 13)
_FRAME = 13
_HANDLED = 19
_DICT = 20
_ASYNC_HOOKS_AND_CONTEXT = slice(28, 31)
_CONTEXT = 30
_CONTEXT_VERSION = 32
_FRAME_STACK_AND_HANDLED = slice(36, 40)
_OUTERMOST_HANDLED = 39
_LOCALS = slice(44, 46)
_EVENT_LOOP = slice(180, 182)
_OWNED = (_DICT, 28, 29, _CONTEXT, 44, 45, 180, 181)
_STATE_WORDS = 182

# In a frame: the word that points to its caller, and the word whose third byte says who owns it.
_PREVIOUS = 1
_OWNER = 9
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
    while frame and (words[frame // 4 + _OWNER] >> 16) & 0xFF < _CALLED_FROM_C:
        frame = words[frame // 4 + _PREVIOUS]
    return frame != 0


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
    _live[_FRAME_STACK_AND_HANDLED] = state[_FRAME_STACK_AND_HANDLED]
    _live[_TRACING] = state[_TRACING]
    _live[_HANDLED] = state[_HANDLED]
    _live[_DICT] = state[_DICT]
    _live[_ASYNC_HOOKS_AND_CONTEXT] = state[_ASYNC_HOOKS_AND_CONTEXT]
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
