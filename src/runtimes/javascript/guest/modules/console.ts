import { Console, installMethods } from "../console/console.ts";

const streams = {
  get stdout(): NodeJS.WriteStream {
    return globalConsole._stdout as NodeJS.WriteStream;
  },
  get stderr(): NodeJS.WriteStream {
    return globalConsole._stderr as NodeJS.WriteStream;
  },
};

const globalConsole = Object.defineProperty({} as Record<string, NodeJS.WriteStream>, Symbol.toStringTag, {
  value: "console",
  configurable: true,
});
for (const name of ["stdout", "stderr"] as const) {
  const set = (value: unknown): unknown => Object.defineProperty(globalConsole, `_${name}`, { value, writable: true });
  Object.defineProperty(globalConsole, `_${name}`, { get: () => process[name], set, configurable: true });
}
installMethods(globalConsole, { streams, colorMode: "auto", groupIndentation: 2 });

Object.defineProperty(Console, Symbol.hasInstance, {
  value(this: { prototype: object }, value: object): boolean {
    return (this === Console && value === globalConsole) || Object.prototype.isPrototypeOf.call(this.prototype, value);
  },
});

// These speak only to an attached debugger, so on Node too they normally do nothing.
export default Object.assign(globalConsole, {
  Console,
  profile(): void {},
  profileEnd(): void {},
  timeStamp(): void {},
  context: (): object => globalConsole,
  createTask: (): object => ({ run: (task: () => unknown): unknown => task() }),
});
