// What the page tells a worker of a distribution of Python packages. The runtime that `pythonPackages()` makes has the
// assets "index", which is a `PackageIndex` as JSON, and "archive NAME" for each package.

export const PYTHON_PACKAGES = "python-packages";

export interface PackageInfo {
  readonly version: string;
  /** The top-level modules that it provides. */
  readonly imports: readonly string[];
  readonly depends: readonly string[];
  /** It holds shared libraries for other packages, and no Python. */
  readonly isSharedLibrary: boolean;
  /**
   * It is Pyodide's own build. Those are tested with a loader that looks a function up when it is first called, and may
   * name functions that nothing defines. In any other library that is an error as it loads.
   */
  readonly isOfficial: boolean;
}

/** By each package's name in its normal form. */
export type PackageIndex = Readonly<Record<string, PackageInfo>>;

export const normalizeName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, "-");

/** Those of these packages, and of all that they need, that the distribution has. */
export function withDependencies(
  packages: ReadonlyMap<string, Pick<PackageInfo, "depends">>,
  names: readonly string[],
): string[] {
  const found = new Set(names);
  for (const name of found) for (const other of packages.get(name)?.depends ?? []) found.add(other);
  return [...found].filter((name) => packages.has(name));
}
