import { DEFAULT_LIMITS } from "../../protocol/limits.ts";
import type { Process, Program, Task } from "../../worker/syscalls.ts";

// Safari interprets a WebAssembly function until it has been called often, and then compiles it on another thread. An
// interpreted call takes over twice the stack. Once a program has computed for a moment, that thread is busy for
// seconds with optimising CPython's main loop, and a recursion that came then would end a third sooner. So the ways
// that Python recurses through C are each taken a few hundred times before any guest runs.

const CALLS = `
from _functools import _lru_cache_wrapper
def cached(size):
    return _lru_cache_wrapper(lambda n: n, size, False, tuple)
class Node:
    def __init__(self, *args): pass
    def __getattr__(self, name): return 0
    def __repr__(self): return ""
unbounded, bounded = cached(None), cached(8)
for n in range(300):
    unbounded(n), bounded(n), repr([Node()]), Node().x, list(map(lambda x: x, [n])), sum(x for x in [n])
`;

/** Runs `python` once as an errand, and waits for it. How it ends does not matter. */
export function* rehearse(asker: Process, python: Program): Task<void> {
  const program: Program = (process) => {
    process.argv = ["python3", "-c", CALLS];
    return python(process);
  };
  const errand = asker.startErrand(program, { env: {}, limits: DEFAULT_LIMITS, deterministic: undefined });
  while (!errand.ending) yield { ready: (): boolean => errand.ending !== undefined, on: "asset" };
}
