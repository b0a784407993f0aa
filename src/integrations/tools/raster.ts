export type Point = readonly [x: number, y: number];
export type Rgb = readonly [red: number, green: number, blue: number];

/** Each pixel is the mean of this many samples each way, which smooths the edges. */
export const SAMPLES = 2;
/** A third of a second or so. It runs on the host's own thread, and a guest chose what to draw. */
const MAX_WORK = 4e7;

/** Fills polygons. Coordinates count samples. Throws a RangeError once a picture has taken too much work. */
export class Raster {
  readonly #width: number;
  readonly #height: number;
  readonly #samples: Uint32Array;
  #work = 0;

  constructor(width: number, height: number) {
    this.#width = width * SAMPLES;
    this.#height = height * SAMPLES;
    this.#samples = new Uint32Array(this.#width * this.#height).fill(0xffffff);
  }

  /** By the even-odd rule, a row at a time. */
  polygon(points: readonly Point[], [red, green, blue]: Rgb): void {
    const crossings = new Map<number, number[]>();
    for (const [index, [x0, y0]] of points.entries()) {
      const [x1, y1] = points.at(index - 1) as Point;
      const first = Math.max(0, Math.round(Math.min(y0, y1)));
      const end = Math.min(this.#height, Math.round(Math.max(y0, y1)));
      this.#spend(20 + 20 * Math.max(0, end - first));
      for (let row = first; row < end; row++) {
        const xs = crossings.get(row) ?? [];
        xs.push(x0 + ((row + 0.5 - y0) * (x1 - x0)) / (y1 - y0));
        crossings.set(row, xs);
      }
    }
    const column = (x = 0): number => Math.max(0, Math.min(this.#width, Math.round(x)));
    for (const [row, xs] of crossings) {
      xs.sort((left, right) => left - right);
      for (let at = 0; at + 1 < xs.length; at += 2) {
        const [start, end] = [column(xs[at]), column(xs[at + 1])];
        this.#spend((end - start) / 8);
        this.#samples.fill((red << 16) | (green << 8) | blue, row * this.#width + start, row * this.#width + end);
      }
    }
  }

  disc([x, y]: Point, radius: number, colour: Rgb): void {
    const sides = Math.min(64, 6 + Math.ceil(radius));
    const corner = (_: unknown, index: number): Point => {
      const angle = (2 * Math.PI * index) / sides;
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle)];
    };
    this.polygon(Array.from({ length: sides }, corner), colour);
  }

  /** With round ends and corners. */
  line(points: readonly Point[], width: number, colour: Rgb): void {
    const radius = Math.max(width, 1) / 2;
    for (const [index, [x1, y1]] of points.entries()) {
      const [x0, y0] = points[index - 1] ?? [x1, y1];
      const scale = radius / Math.hypot(x1 - x0, y1 - y0);
      const [across, down] = [(y0 - y1) * scale, (x1 - x0) * scale];
      const side = (x: number, y: number, sign: number): Point => [x + sign * across, y + sign * down];
      if (Number.isFinite(scale))
        this.polygon([side(x0, y0, 1), side(x1, y1, 1), side(x1, y1, -1), side(x0, y0, -1)], colour);
      if (radius > SAMPLES) this.disc([x1, y1], radius, colour);
    }
  }

  /** Red, green and blue for each pixel. */
  toPixels(): Uint8Array {
    const pixels = new Uint8Array((3 * this.#samples.length) / SAMPLES ** 2);
    let at = 0;
    for (let top = 0; top < this.#height; top += SAMPLES) {
      for (let left = 0; left < this.#width; left += SAMPLES) {
        for (let shift = 16; shift >= 0; shift -= 8) pixels[at++] = this.#meanAt(top, left, shift);
      }
    }
    return pixels;
  }

  #meanAt(top: number, left: number, shift: number): number {
    let sum = 0;
    for (let row = top; row < top + SAMPLES; row++) {
      for (let column = left; column < left + SAMPLES; column++)
        sum += ((this.#samples[row * this.#width + column] ?? 0) >> shift) & 255;
    }
    return sum / SAMPLES ** 2;
  }

  #spend(work: number): void {
    this.#work += work;
    if (!(this.#work <= MAX_WORK)) throw new RangeError("The drawing is too intricate.");
  }
}
