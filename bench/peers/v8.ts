// No sandbox at all: the browser's own engine.
self.onmessage = ({ data: code }: MessageEvent<string>): void => {
  let output = "";
  const log = (value: unknown): void => {
    output += `${value}\n`;
  };
  new Function("console", code)({ log });
  self.postMessage(output);
};
