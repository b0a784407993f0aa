// No sandbox at all: the browser's own engine.
self.onmessage = ({ data: code }: MessageEvent<string>): void => {
  let output = "";
  const log = (...values: unknown[]): void => {
    output += `${values.join(" ")}\n`;
  };
  new Function("console", code)({ log });
  self.postMessage(output);
};
