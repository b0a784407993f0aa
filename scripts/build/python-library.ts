import { readdirSync, readFileSync } from "node:fs";
import { deflateRawSync } from "node:zlib";
import {
  type ArchiveIndex,
  type Part,
  readArchive,
  STANDARD_LIBRARY,
  TIME_ZONES,
} from "../../src/runtimes/python/library/library.ts";
import { unpack as inflate } from "../../src/runtimes/python/library/view.ts";
import { readZip } from "../../src/runtimes/python/library/zip.ts";
import { EDITS } from "./python-edits.ts";
import { pyodideFile } from "./python-engine.ts";
import { timeZoneFiles } from "./python-zones.ts";

export type Files = ReadonlyMap<string, Uint8Array>;

const GUEST = "src/runtimes/python/guest";
/** The JavaScript bridge, and what works only through it. */
const LEFT_OUT = /^(_?pyodide\/|site-packages\/|antigravity\.py)/;

/** These ship without bytecode, to keep the download small, and are compiled by a run that needs them. */
const SOURCE_ONLY = [
  // Frozen into the binary.
  "os site _collections_abc codecs runpy ntpath posixpath zipimport importlib/_bootstrap importlib/_bootstrap_external",
  // Only the build imports these. What a run needs of them is in the image.
  "_sandglass/(?!cell|closed|early_imports|late_files|package|page|workers|event_loop|key_derivation|sockets|threads).*",
  // The largest of those in the image.
  "asyncio/.* unittest/(case|mock|loader) logging/__init__ argparse statistics difflib subprocess inspect pickle",
  "shutil locale dis socket ssl fractions",
  // Seldom used, or of no use without processes, a terminal or a network.
  "encodings/(?!__init__|aliases|utf|idna|cp437|cp1252).* multiprocessing/.* _pyrepl/(?!__init__|pager|utils).*",
  "xml/(dom|sax)/.* xmlrpc/.* wsgiref/.* http/cookiejar mailbox imaplib smtplib ftplib poplib plistlib optparse",
  "pickletools _pyio _pydatetime wave trace profile modulefinder",
].flatMap((line) => line.split(" "));

/** Left as they are, since the download is gzipped as a whole, which finds what they have in common. */
const MUCH_ALIKE = /\/encodings\/\w+\.py$|^\/usr\/share\/zoneinfo\//;

/** Displays, host functions, steps and turtle. See guest/_sandglass/late_files.py. */
const LATE = /\/(_sandglass\/page|turtle|IPython)\/(?!(__pycache__\/)?__init__\.)/;

export function splitOffLate(files: Files): Record<"early" | "late", Files> {
  const those = (isLate: boolean): Files => new Map([...files].filter(([path]) => LATE.test(path) === isLate));
  return { early: those(false), late: those(true) };
}

/** Undefined for what comes at the start: the bytecode of our own package, which runs need for many small things. */
export function partOf(path: string): Part | undefined {
  if (/\/(_sandglass|turtle|IPython)\/.*\.pyc$/.test(path)) return undefined;
  // Most source is read only for a traceback.
  return path.endsWith(".py") && !MUCH_ALIKE.test(path) ? "python-sources" : "python-modules";
}

function under(folder: string, files: Iterable<readonly [string, Uint8Array]>): Files {
  return new Map([...files].map(([name, content]) => [`${folder}/${name}`, content]));
}

/** `stock` is as Pyodide ships it. `ours` is the guest's package and the few modules that we edit. */
export function librarySources(): { stock: Files; ours: Files } {
  const stock = new Map(
    readZip(pyodideFile("python_stdlib.zip"))
      .filter(({ path }) => !LEFT_OUT.test(path))
      .map((file): [string, Uint8Array] => [file.path, inflate(file)]),
  );
  const ours = new Map<string, Uint8Array>();
  for (const [name, find, replacement] of EDITS) {
    const pieces = new TextDecoder().decode(ours.get(name) ?? stock.get(name)).split(find);
    if (pieces.length !== 2) throw new Error(`${name} has ${pieces.length - 1} matches for ${find}, not one.`);
    ours.set(name, Buffer.from(pieces.join(replacement)));
  }
  for (const name of readdirSync(GUEST, { recursive: true, encoding: "utf8" }).sort()) {
    if (name.endsWith(".py")) ours.set(name.replaceAll("\\", "/"), readFileSync(`${GUEST}/${name}`));
  }
  return { stock: under(STANDARD_LIBRARY, stock), ours: under(STANDARD_LIBRARY, ours) };
}

export function withoutSpareBytecode(files: Files): Files {
  const spare = new RegExp(`^${STANDARD_LIBRARY}/(${SOURCE_ONLY.join("|")})$`);
  const isSpare = (path: string): boolean =>
    path.endsWith(".pyc") && spare.test(path.replace(/__pycache__\/([^.]+).*/, "$1"));
  return new Map([...files].filter(([path]) => !isSpare(path)));
}

export function zoneFiles(): Files {
  return under(TIME_ZONES, timeZoneFiles());
}

/**
 * In the format that library.ts reads. Of two files with one path the later stays, and equal files are stored once.
 * A file for which `elsewhere` names a part is only listed.
 */
export function pack(layers: readonly Files[], level: number, elsewhere?: typeof partOf): Uint8Array {
  const places = new Map<string, [offset: number, packedBytes: number]>();
  const blobs: Uint8Array[] = [];
  const index: ArchiveIndex = [];
  let offset = 0;
  for (const [path, content] of [...new Map(layers.flatMap((files) => [...files]))].sort(([a], [b]) =>
    a < b ? -1 : 1,
  )) {
    const part = elsewhere?.(path);
    if (part) {
      index.push([path, 0, 0, content.length, part]);
      continue;
    }
    const packed = deflateRawSync(content, { level: MUCH_ALIKE.test(path) ? 0 : level });
    const key = packed.toString("latin1");
    if (!places.has(key)) {
      places.set(key, [offset, packed.length]);
      blobs.push(packed);
      offset += packed.length;
    }
    index.push([path, ...(places.get(key) as [number, number]), content.length]);
  }
  const text = Buffer.from(JSON.stringify(index));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(text.length);
  return Buffer.concat([length, text, ...blobs]);
}

export function unpack(archive: Uint8Array): Files {
  return new Map(readArchive(archive).map((file) => [file.path, inflate(file)]));
}
