/** Each one's default on a light page and on a dark one. */
export const COLORS = {
  background: ["#ffffff", "#17181c"],
  surface: ["#f8f7f4", "#121316"],
  border: ["#e3e0d9", "#2b2d34"],
  text: ["#22211f", "#e7e5e0"],
  muted: ["#6a665e", "#9a9ba3"],
  accent: ["#a8500a", "#f0b04f"],
  "on-accent": ["#ffffff", "#201503"],
  error: ["#bb2a2a", "#ff8f87"],
  success: ["#1d7440", "#74cf94"],
  keyword: ["#8a34a8", "#d2a1f2"],
  string: ["#1d7440", "#9bd39f"],
  number: ["#a8500a", "#f0b04f"],
  function: ["#1f5cb8", "#86b8ff"],
} as const;

export type ColorName = keyof typeof COLORS;

/** The page's own `--sandglass-NAME`, or else the default for its `color-scheme`. */
export const color = (name: ColorName): string => `var(--sandglass-${name}, light-dark(${COLORS[name].join(", ")}))`;

export const tint = (name: ColorName, percent: number): string =>
  `color-mix(in srgb, ${color(name)} ${percent}%, transparent)`;
