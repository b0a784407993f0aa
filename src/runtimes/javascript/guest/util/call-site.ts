export interface Position {
  file: string;
  line: number;
  column: number;
}

export function firstPosition(stack: string): Position | undefined {
  const [, scheme, file, line, column] = /^ +at (?:.*? \()?(file:\/\/)?(\/.*):(\d+):(\d+)\)?$/m.exec(stack) ?? [];
  return file
    ? { file: scheme ? decodeURIComponent(file) : file, line: Number(line), column: Number(column) }
    : undefined;
}

/** Where the program called into this library, whose own frames are left out of stacks. */
export function callerPosition(): Position | undefined {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: 10 });
  const { stack = "" } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return firstPosition(stack);
}
