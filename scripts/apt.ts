import { spawnSync } from "node:child_process";
import { onPath } from "./on-path.ts";

/** Installs the system's own packages where we may: as root, with apt. Elsewhere it does nothing. */
export function installWithApt(packages: string): void {
  if (process.getuid?.() !== 0 || !onPath(["apt-get"])) return;
  const command = `apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${packages}`;
  spawnSync(command, { shell: true, stdio: "inherit" });
}
