import { childPath, dirname, isWithin, segmentsOf } from "../../../fs/paths.ts";

/** Before the absolute path of a file that lies outside the project. */
export const OUTSIDE = "/@fs";
export const DEPENDENCIES = "/@deps/";
export const CLIENT = "/@devserver/client.js";
export const EVENTS = "/@devserver/events";

export const SCRIPT = /\.([cm]?[jt]s|[jt]sx)$/;
export const COMPONENT = /\.(vue|svelte)$|\.svelte\.[jt]s$/;
export const STYLE = /\.(css|scss|sass|less)$/;
/** What a style sheet or a package may refer to. The project's own scripts can import a file of any type. */
export const ASSET_EXTENSIONS: readonly string[] =
  "png jpg jpeg gif svg ico webp avif bmp cur woff woff2 eot ttf otf mp3 mp4 webm ogg wav".split(" ");

export const isInPackage = (path: string): boolean => path.includes("/node_modules/");

/** The folder and each one above it. */
export function ancestorsOf(folder: string): string[] {
  return folder === "/" ? [folder] : [folder, ...ancestorsOf(dirname(folder))];
}

/** The address at which the server has a file. */
export function urlOf(root: string, path: string): string {
  const plain = isWithin(root, path) ? path.slice(childPath(root, "").length - 1) : OUTSIDE + path;
  return encodeURI(plain).replace(/[?#]/g, encodeURIComponent);
}

export function relativePath(folder: string, path: string): string {
  const from = segmentsOf(folder);
  const to = segmentsOf(path);
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [...from.slice(shared).map(() => ".."), ...to.slice(shared)].join("/");
}
