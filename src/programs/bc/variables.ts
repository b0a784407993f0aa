import type { Tool } from "../kit/tool.ts";
import { checkSize, type Decimal, decimal, digitsAt, RuntimeError, ZERO } from "./decimal.ts";

/** A variable is an array with the one index 0. */
export type Cells = Map<number, Decimal>;

const CELL_BYTES = 120;
const SETTINGS: Readonly<Record<string, readonly [least: number, most: number]>> = {
  scale: [0, Infinity],
  ibase: [2, 36],
  obase: [2, 2 ** 31 - 1],
};

const bytesOf = (number: Decimal | undefined): number => (number ? CELL_BYTES + (number.size >> 1) : 0);

/** bc's variables, which have dynamic scope. */
export class Variables {
  readonly settings = { scale: 0, ibase: 10, obase: 10 };
  readonly #tool: Tool;
  readonly #cells = new Map<string, Cells>();

  constructor(tool: Tool) {
    this.#tool = tool;
  }

  cellsOf(name: string): Cells {
    const cells = this.#cells.get(name) ?? new Map();
    this.#cells.set(name, cells);
    return cells;
  }

  get(name: string, index = 0): Decimal {
    if (Object.hasOwn(SETTINGS, name)) return decimal(BigInt(this.settings[name as "scale"]));
    return this.cellsOf(name).get(index) ?? ZERO;
  }

  set(name: string, index: number, value: Decimal): void {
    if (Object.hasOwn(SETTINGS, name)) {
      const [least, most] = SETTINGS[name] as [number, number];
      const number = Math.max(least, Math.min(Number(digitsAt(value, 0)), most));
      if (name === "scale") checkSize(number);
      this.settings[name as "scale"] = number;
      return;
    }
    if (!(index >= 0 && index < 2 ** 24)) throw new RuntimeError(`Array ${name.slice(0, -2)} subscript out of bounds.`);
    const cells = this.cellsOf(name);
    this.#tool.claim(bytesOf(value));
    this.#tool.release(bytesOf(cells.get(index)));
    cells.set(index, value);
  }

  /** Gives a name other cells, or a copy of them. Returns what undoes that. */
  shadow(name: string, cells: Cells, isShared: boolean): () => void {
    const outer = this.cellsOf(name);
    const inner = isShared ? cells : new Map(cells);
    const bytes = (): number =>
      (isShared ? [] : [...inner.values()]).reduce((sum, value) => sum + bytesOf(value), CELL_BYTES);
    this.#tool.spend(this.#tool.claim(bytes()));
    this.#cells.set(name, inner);
    return (): void => {
      this.#tool.release(bytes());
      this.#cells.set(name, outer);
    };
  }
}
