import { sortMethods } from "./sort.ts";

/** Mends where the engine's built-ins differ from those of Node. */
export function alignBuiltIns(): void {
  for (const name of ["toString", "toTimeString"] as const) {
    const withoutZoneName = Date.prototype[name];
    const { [name]: value } = {
      [name](this: Date): string {
        const text = withoutZoneName.call(this);
        return text === "Invalid Date" ? text : `${text} (Coordinated Universal Time)`;
      },
    };
    Object.defineProperty(Date.prototype, name, { value });
  }

  Object.assign(Array.prototype, sortMethods);
  Reflect.deleteProperty(globalThis, "InternalError");
}
