export function urlOf(path: string): string {
  // The URL parser would drop or reinterpret these, and escapes the rest itself.
  return new URL(`file://${path.replace(/[%\\\t\n\r#? ]/g, encodeURIComponent)}`).href;
}

/** Takes a file URL, or the path or other name under which code was compiled. */
export function pathOf(location: string): string {
  const name = location.replace(/^sandglass:/, "");
  return name.startsWith("file:") ? decodeURIComponent(new URL(name).pathname) : name;
}
