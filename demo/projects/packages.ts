/// <reference types="vite/client" />
import esbuildUrl from "@esbuild/wasi-preview1/esbuild.wasm?url";
import { packageHosts, type Runtime, type SandboxOptions } from "sandglass";
import type { PackageProgress } from "sandglass/python-packages";
import { web } from "sandglass/web";
import type { PackageSources } from "../offline/package-sources.ts";
import type { RunSettings } from "./catalog.ts";

/** The build writes this in. */
declare const PACKAGE_SOURCES: PackageSources;

const { wheels, npmRegistry, pipIndex } = PACKAGE_SOURCES;
const listeners = new Set<(progress: PackageProgress) => void>();

/** `devserver` and `esbuild`. Nothing of them is fetched until one runs. */
export const webTools: Runtime = web({ url: new URL(".", new URL(esbuildUrl, location.href)) });

export function onPackageProgress(listener: (progress: PackageProgress) => void, signal: AbortSignal): void {
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}

function onProgress(progress: PackageProgress): void {
  for (const listener of listeners) listener(progress);
}

async function pythonPackages(): Promise<Runtime> {
  const url = wheels && new URL(wheels, location.href);
  return (await import("sandglass/python-packages")).pythonPackages({ url, onProgress });
}

const hostsOf = (own: string | undefined, usual: readonly string[]): readonly string[] =>
  own ? [new URL(own).host] : usual;

/** The options that give a project's sandbox the packages that it has turned on. */
export async function packageOptions(settings: RunSettings): Promise<SandboxOptions> {
  const allow = [...hostsOf(npmRegistry, packageHosts.npm), ...hostsOf(pipIndex, packageHosts.pip)];
  return {
    runtimes: settings.pythonPackages ? [webTools, await pythonPackages()] : [webTools],
    network: settings.installs ? { allow } : "none",
    env: { ...(npmRegistry && { npm_config_registry: npmRegistry }), ...(pipIndex && { PIP_INDEX_URL: pipIndex }) },
  };
}
