// Describes the sandbox and never the host, so that a program learns nothing of its user's machine.
import { USER_ID } from "../../../../fs/inode.ts";
import { notProvided } from "../core/errors.ts";
import { constants } from "../os/constants.ts";

const LOOPBACK = { mac: "00:00:00:00:00:00", internal: true };
const HOME = "/home/user";

const totalmem = (): number => process.constrainedMemory();

const os = {
  arch: (): string => process.arch,
  machine: (): string => (process.arch === "x64" ? "x86_64" : process.arch),
  platform: (): string => process.platform,
  type: (): string => "Linux",
  release: (): string => "6.0.0",
  version: (): string => "Sandglass",
  hostname: (): string => "sandbox",
  endianness: (): string => "LE",
  availableParallelism: (): number => 1,
  cpus: (): object[] => [{ model: "WebAssembly", speed: 0, times: { user: 0, nice: 0, sys: 0, idle: 0, irq: 0 } }],
  loadavg: (): number[] => [0, 0, 0],
  networkInterfaces: (): object => ({
    lo: [
      { address: "127.0.0.1", netmask: "255.0.0.0", family: "IPv4", ...LOOPBACK, cidr: "127.0.0.1/8" },
      {
        address: "::1",
        netmask: "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff",
        family: "IPv6",
        ...LOOPBACK,
        cidr: "::1/128",
        scopeid: 0,
      },
    ],
  }),
  totalmem,
  freemem: (): number => Math.max(0, totalmem() - process.memoryUsage().rss),
  uptime: (): number => process.uptime(),
  homedir: (): string => process.env.HOME ?? HOME,
  tmpdir: (): string => (process.env.TMPDIR || process.env.TMP || process.env.TEMP || "/tmp").replace(/(.)\/$/, "$1"),
  userInfo(options?: { encoding?: string }): object {
    const encode = (text: string): unknown => (options?.encoding === "buffer" ? Buffer.from(text) : text);
    return { uid: USER_ID, gid: USER_ID, username: encode("user"), homedir: encode(HOME), shell: encode("/bin/bash") };
  },
  getPriority: (): number => 0,
  setPriority(): never {
    throw notProvided("os.setPriority");
  },
  constants,
};

export default Object.defineProperties(os, {
  EOL: { value: "\n", enumerable: true, configurable: true },
  devNull: { value: "/dev/null", enumerable: true, configurable: true },
});
