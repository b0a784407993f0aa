import type { Commit } from "../store/formats.ts";

/** Draws the lines of descent at the left of a log, a row at a time. Each lane leads to a commit still to come. */
export class Graph {
  #lanes: string[] = [];
  #rows: string[] = [];
  #width = 0;

  /** Starts on a commit, whose row comes next. */
  enter({ id, parents }: Commit): void {
    const old = this.#lanes.includes(id) ? this.#lanes : [...this.#lanes, id];
    const own = old.indexOf(id);
    const spread = old.flatMap((lane) => (lane === id ? parents : [lane]));
    const lanes = [...new Set(spread)];
    const leansLeft = parents.length > 1 && old.slice(0, own).includes(parents[0] as string);
    const growth = parents.length > 1 ? parents.length - 1 - Number(leansLeft) : 0;
    this.#rows = [old.map((lane) => (lane === id ? "*" : "|")).join(" ")];
    this.#width = 2 * (old.length + growth);
    // Each edge is at a column, and moves left until it is at its lane.
    const edges = old.flatMap((lane, at) => {
      if (lane !== id) return [{ column: 2 * (at > own ? at + growth : at), goal: 2 * lanes.indexOf(lane) }];
      return parents.map((parent, nth) => ({
        column: 2 * (at + nth - Number(leansLeft)),
        goal: 2 * lanes.indexOf(parent),
      }));
    });
    if (parents.length > 1) {
      const fan = (leansLeft ? "/|" : " |") + "\\ ".repeat(growth);
      const right = old.slice(own + 1).map(() => (growth ? "\\ " : " |"));
      this.#rows.push((" |".repeat(own) + fan + right.join("")).slice(1));
    }
    while (edges.some(({ column, goal }) => column > goal)) {
      const row = new Array<string>(this.#width).fill(" ");
      for (const edge of edges) {
        if (edge.column <= edge.goal) row[edge.column] = "|";
        else row[edge.column - 1] = "/";
        edge.column = Math.max(edge.goal, edge.column - 2);
      }
      this.#rows.push(row.join(""));
    }
    this.#lanes = lanes;
  }

  /** The rows of this commit that no text has gone beside. */
  rest(): string[] {
    return this.#rows.splice(0).map((row) => row.padEnd(this.#width));
  }

  row(): string {
    return (this.#rows.shift() ?? "| ".repeat(this.#lanes.length)).padEnd(this.#width);
  }

  /** What goes beside the blank line before the commit just entered. */
  gap(): string {
    return (this.#rows[0] ?? "").replace("*", "|").padEnd(this.#width);
  }
}
