import { Console, installMethods } from "../console/console.ts";

const streams = {
  get stdout(): NodeJS.WriteStream {
    return process.stdout;
  },
  get stderr(): NodeJS.WriteStream {
    return process.stderr;
  },
};

const globalConsole = Object.defineProperty({}, Symbol.toStringTag, { value: "console", configurable: true });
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
