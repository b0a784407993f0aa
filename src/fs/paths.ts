export const MAX_NAME_BYTES = 255;
/** Linux's PATH_MAX, less the closing NUL. */
export const MAX_PATH_BYTES = 4095;

export function segmentsOf(path: string): string[] {
  return path.split("/").filter(Boolean);
}

/** An absolute path without `.` or `..`, worked out from the text alone. */
export function resolvePath(cwd: string, path: string): string {
  const names: string[] = [];
  for (const name of segmentsOf(path.startsWith("/") ? path : `${cwd}/${path}`)) {
    if (name === "..") names.pop();
    else if (name !== ".") names.push(name);
  }
  return `/${names.join("/")}`;
}

/** Of a resolved path. */
export function dirname(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** Of a resolved path. */
export function basename(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function childPath(folder: string, name: string): string {
  return folder === "/" ? `/${name}` : `${folder}/${name}`;
}

/** True for the folder itself too. Both paths are resolved. */
export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(childPath(folder, ""));
}

export function utf8Length(text: string): number {
  if (!/[\u0080-\uffff]/.test(text)) return text.length;
  let length = text.length;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    if (unit > 0x7f) length += unit > 0x7ff && (unit & 0xf800) !== 0xd800 ? 2 : 1;
  }
  return length;
}
