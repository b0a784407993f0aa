import { defineLazy, loadBuiltin } from "../core/lazy.ts";
import { timers } from "../timers/timers.ts";

const exported = { ...timers };
defineLazy(exported, "promises", () => loadBuiltin("timers/promises"), true);

export default exported;
