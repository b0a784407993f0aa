// The system-call interface: all that a runtime or a program may import from the kernel. The linter holds them to it,
// so jobs, budgets and the scheduler can change freely. Start with `Process`: the rest is what its calls take and give.

export { Stopped } from "../limits/budget.ts";
export { eventFile } from "./files/event-file.ts";
export { InodeFile } from "./files/inode-file.ts";
export { conflictsWith, type Lock, setLock } from "./files/locks.ts";
export { type OpenFile, pipeStat, roomIn, type Stat, waitForFiles } from "./files/open-file.ts";
export type { PathAt } from "./files/path-lookup.ts";
export { PipeEnd } from "./files/pipe.ts";
export { ProcessFiles } from "./files/process-files.ts";
export { COOKED, type LineDiscipline, RAW, type Tty } from "./files/tty.ts";
export { abandonInstance } from "./loading/instances.ts";
export type { Loader } from "./loading/loader.ts";
export { Loading } from "./loading/loading.ts";
export { Spares } from "./loading/spares.ts";
export { type Address, Socket } from "./net/socket.ts";
export { type SocketCalls, socketCalls } from "./net/socket-calls.ts";
export { Children, type SpawnRequest } from "./process/children.ts";
export type { Clock } from "./process/clock.ts";
export { Exited } from "./process/ending.ts";
export type * from "./process/process.ts";
export { seededRandom } from "./process/random.ts";
export { interruptible, Killed, SIGNAL_NAMES, Signal, type SignalAction } from "./process/signals.ts";
export { demandHeadroom } from "./scheduling/headroom.ts";
export { promising, Suspending } from "./scheduling/jspi.ts";
export { CannotBlock } from "./scheduling/scheduler.ts";
export { done, never, type Task, type Wait } from "./scheduling/task.ts";
