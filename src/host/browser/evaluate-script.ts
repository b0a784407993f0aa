declare function importScripts(url: string): void;

export function evaluateScript(source: Uint8Array<ArrayBuffer>): void {
  const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  importScripts(url);
  URL.revokeObjectURL(url);
}
