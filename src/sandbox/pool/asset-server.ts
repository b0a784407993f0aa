import { assetFiles } from "#generated";
import type { AssetName, LoadableName } from "../../protocol/messages.ts";
import { toWire } from "../../protocol/wire-error.ts";
import { knownRuntimes } from "../run/runtimes.ts";
import { loadAsset } from "./asset-loader.ts";
import { expected } from "./check-event.ts";
import type { KernelLink } from "./kernel-link.ts";

/** Gives one worker the assets that it asks for. */
export class AssetServer {
  readonly #link: KernelLink;
  readonly #unpacked = new Map<LoadableName, Promise<Uint8Array<ArrayBuffer>>>();

  constructor(link: KernelLink) {
    this.#link = link;
  }

  /** For while the worker starts, when the page has nothing else to do. */
  unpackAhead(assets: readonly AssetName[]): void {
    for (const asset of assets.filter((name) => !this.#unpacked.has(name))) {
      const loading = loadAsset(asset);
      loading.catch(() => this.#unpacked.delete(asset));
      this.#unpacked.set(asset, loading);
    }
  }

  provide(asset: LoadableName): void {
    const cut = asset.lastIndexOf("#");
    const loading = Object.hasOwn(assetFiles, asset)
      ? (this.#unpacked.get(asset) ?? loadAsset(asset as AssetName))
      : expected(knownRuntimes.get(asset.slice(0, cut))).load(asset.slice(cut + 1));
    this.#unpacked.delete(asset);
    loading.then(
      (bytes) => this.#link.handOver([bytes.buffer], "provide", asset, bytes),
      (error: unknown) => this.#link.call("provide", asset, toWire(error)),
    );
  }
}
