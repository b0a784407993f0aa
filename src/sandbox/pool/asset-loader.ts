import { type AssetFile, assetFiles } from "#generated";
import { host } from "#host";
import { SandboxError } from "../../errors.ts";
import { settings } from "../options/settings.ts";

export type PackageAsset = keyof typeof assetFiles;

const fileOf = (name: PackageAsset): AssetFile => assetFiles[name] as AssetFile;

interface Download {
  received: number;
  readonly watchers: Set<() => void>;
  readonly bytes: Promise<Uint8Array<ArrayBuffer>>;
}

/** Kept as downloaded, compressed, for the next worker. */
const downloads = new Map<PackageAsset, Download>();

/** A server that sees gzip may label it `Content-Encoding: gzip`, and `fetch` then unpacks it. */
const isUnpacked = (name: PackageAsset, bytes: Uint8Array): boolean => bytes.length === fileOf(name).unpackedBytes;

function addressOf(name: PackageAsset): URL {
  const asset = fileOf(name);
  return settings.assetsUrl ? new URL(asset.file, settings.assetsUrl) : asset.url();
}

function loadFailed(name: PackageAsset, place: string, cause: unknown): SandboxError {
  const reason = cause instanceof Error ? cause.message : String(cause);
  return new SandboxError("unavailable", `Could not load ${fileOf(name).file}${place}: ${reason}.`, {
    hint: "Serve the package's dist/assets folder and pass its address to configure({ assetsUrl }).",
    cause,
  });
}

async function fetchAsset(name: PackageAsset, onBytes: (count: number) => void): Promise<Uint8Array<ArrayBuffer>> {
  let place = "";
  try {
    const url = addressOf(name);
    place = ` from ${url.href.slice(0, 300)}`;
    const bytes = await host.read(url, onBytes);
    // Many servers answer a missing file with their index page and status 200.
    if (bytes.length !== fileOf(name).bytes && !isUnpacked(name, bytes))
      throw new Error("the answer is some other file");
    return bytes;
  } catch (cause) {
    throw loadFailed(name, place, cause);
  }
}

/** Starts the download if need be. A failed one is forgotten, so the next use tries again. */
export function download(name: PackageAsset): Download {
  const known = downloads.get(name);
  if (known) return known;
  const started: Download = {
    received: 0,
    watchers: new Set(),
    bytes: fetchAsset(name, (count) => {
      started.received = Math.min(started.received + count, fileOf(name).bytes);
      for (const watcher of started.watchers) watcher();
    }),
  };
  started.bytes.catch(() => downloads.delete(name));
  downloads.set(name, started);
  return started;
}

/** Assets are gzipped by the build, so they travel small whatever the server does. */
export async function loadAsset(name: PackageAsset): Promise<Uint8Array<ArrayBuffer>> {
  const compressed = await download(name).bytes;
  // A copy, since the caller hands it over to a worker.
  if (compressed.length !== fileOf(name).bytes) return compressed.slice();
  try {
    return await host.gunzip(compressed);
  } catch (cause) {
    downloads.delete(name);
    throw loadFailed(name, "", new Error("it is damaged", { cause }));
  }
}

export async function downloadAll(
  names: readonly PackageAsset[],
  onProgress: (loadedBytes: number, totalBytes: number) => void,
): Promise<void> {
  const started = names.map(download);
  const total = names.reduce((sum, name) => sum + fileOf(name).bytes, 0);
  const report = (): void => {
    const loaded = started.reduce((sum, { received }) => sum + received, 0);
    onProgress(loaded, total);
  };
  report();
  for (const { watchers } of started) watchers.add(report);
  try {
    await Promise.all(started.map(({ bytes }) => bytes));
  } finally {
    for (const { watchers } of started) watchers.delete(report);
  }
}
