import { Terminal as Xterm } from "@xterm/headless";
import { sleep } from "./guests.ts";

/** A sandbox's terminal, wired to a real terminal emulator. */
export async function openScreen(box, { cols = 60, rows = 40 } = {}) {
  const terminal = await box.terminal({ cols, rows });
  const xterm = new Xterm({ cols, rows, allowProposedApi: true });
  terminal.onData((text) => xterm.write(text));
  const lines = () => {
    const { active } = xterm.buffer;
    const all = [];
    for (let row = 0; row < active.length; row++) {
      const line = active.getLine(row);
      all.push((line.isWrapped ? all.pop() : "") + line.translateToString(true));
    }
    return all
      .map((line) => line.trimEnd())
      .join("\n")
      .trimEnd();
  };
  /** Resolves once the screen ends so. */
  async function shows(end) {
    for (let waited = 0; !(typeof end === "string" ? lines().endsWith(end) : end.test(lines())); waited += 5) {
      if (waited > 10_000) throw new Error(`The screen should end with\n${end}\nbut shows\n${lines()}`);
      await sleep(5);
    }
  }
  const type = (keys, end) => {
    terminal.write(keys);
    return shows(end);
  };
  await type("PS1='$ '\r", "\n$");
  return { terminal, xterm, lines, shows, type };
}
