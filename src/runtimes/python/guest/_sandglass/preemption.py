"""Ends the turn of a thread that only computes. engine/preemption.wat calls `preempt`, and says how."""

import _frozen_importlib as bootstrap
from _opcode_metadata import opmap  # pyright: ignore[reportMissingImports]

from . import scheduler, switching, threads
from .internals import THREAD_STATE, memory, words
from .layout import Address, Frame, Thread

_CODE_UNIT = 2
_MAX_FRAMES_SEARCHED = 200

# What these have begun must be finished before another thread runs, whatever they have called meanwhile. An import is
# among them because its lock cannot tell these threads apart.
_UNINTERRUPTIBLE = {
    id(function.__code__)
    for function in (scheduler.wait, scheduler.start, threads.wait_in, vars(bootstrap)["_find_and_load_unlocked"])
}
_OWN_FOLDER = __file__.rpartition("/")[0] + "/"

# The result of `preempt` is dropped, and a jump of 32 bits leads back to the code that was running.
_way_back = memory[Address.wayBack :][: 5 * _CODE_UNIT]
_way_back[::_CODE_UNIT] = bytes(opmap[name] for name in ("POP_TOP", *["EXTENDED_ARG"] * 3, "JUMP_FORWARD"))
_distance_bytes = _way_back[_CODE_UNIT + 1 :: _CODE_UNIT]
_halves = memory.cast("H")


def _may_leave(frame: int) -> bool:
    # The scheduler and its locks are written for code that is never interrupted.
    if switching.code_of(frame).co_filename.startswith(_OWN_FOLDER):
        return False
    if scheduler.current is not scheduler.main:
        # It would keep the main thread waiting for as long as that call lasts.
        return not switching.has_c_calls()
    for _ in range(_MAX_FRAMES_SEARCHED):
        if not frame:
            break
        if words[(frame + Frame.code) // 4] & ~1 in _UNINTERRUPTIBLE:
            return False
        frame = words[(frame + Frame.previous) // 4]
    return True


def preempt() -> None:
    distance = (words[Address.resumeAt // 4] - Address.wayBack - len(_way_back)) // _CODE_UNIT
    operands = (distance % 2**32).to_bytes(4)
    frame = words[(words[(THREAD_STATE + Thread.frame) // 4] + Frame.previous) // 4]
    instruction = (frame + Frame.instruction) // 4
    try:
        if _may_leave(frame):
            scheduler.wait(0)
    except BaseException:
        # The interpreter looks for a handler one unit back, as after a call.
        words[instruction] += _CODE_UNIT
        raise
    # No call or loop here: all threads share the way back.
    _distance_bytes[:] = operands
    words[instruction] = Address.wayBack
    _halves[(frame + Frame.returnOffset) // 2] = 0
