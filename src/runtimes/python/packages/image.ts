import type { LinkState } from "../native/dynamic-loader.ts";

/** What a program is sure to import, by guest/_sandglass/early_imports.py. A guest can say anything here. */
export interface Wish {
  /** With dots. One may turn out to be no module, but a name in its parent. */
  readonly modules: readonly string[];
  /** Attributes of those that the program reads, such as `numpy.random`, which a package may import on demand. */
  readonly attributes: readonly string[];
  /** The top-level names that the program's own folders provide. */
  readonly ownNames: readonly string[];
}

/** What the imports in an image have seen of their surroundings, by guest/_sandglass/package_images.py. */
export interface Assumptions {
  /** All that is in `sys.modules`. */
  readonly modules: readonly string[];
  /** The top-level names that were sought, found or not. */
  readonly names: readonly string[];
  /** The variables that were read. Null is one that was not set. */
  readonly variables: Readonly<Record<string, string | null>>;
  readonly cwd: string | null;
  readonly pid: number | null;
}

/** Python after some packages have been imported. No guest has run in it, so every sandbox on a worker can share it. */
export interface Image {
  /** Memory below the stack, and above it. */
  readonly data: Uint8Array;
  readonly heap: Uint8Array;
  readonly packages: readonly string[];
  readonly links: LinkState | undefined;
  readonly assumptions: Assumptions;
  /** Files that the imports looked for and did not find, such as `matplotlibrc`. */
  readonly absentPaths: readonly string[];
}

/** One round of imports. An image is made by one step from the image before it, the first from the engine's own. */
export interface Step {
  readonly modules: readonly string[];
  readonly attributes: readonly string[];
}

/** All that an image's bytes depend on, besides the engine. */
export interface Recipe {
  readonly distribution: string;
  /** Packages note it as they load, to read dates such as "1/2/26" by. */
  readonly year: number;
  readonly steps: readonly Step[];
}
