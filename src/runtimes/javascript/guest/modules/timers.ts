import { defineLazy, loadBuiltin } from "../core/lazy.ts";
import { enrolledTimers } from "../timers/enrolled.ts";
import { timers } from "../timers/timers.ts";

const exported = { ...timers, ...enrolledTimers };
defineLazy(exported, "promises", () => loadBuiltin("timers/promises"), true);

export default exported;
