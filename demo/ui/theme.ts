import { Moon, Sun } from "lucide";
import { COLORS, type ColorName, color } from "../../src/integrations/widgets/colors.ts";
import { readSaved, writeSaved } from "../../src/integrations/widgets/saved.ts";
import { icon, iconButton } from "./controls.ts";

const KEY = "sandglass-playground:theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();
const { style } = document.documentElement;
let chosen = readSaved(KEY);

const isDark = (): boolean => (chosen ? chosen === "dark" : system.matches);

/** For what cannot take a colour from CSS. */
export const currentColor = (name: ColorName): string => COLORS[name][isDark() ? 1 : 0];

export function onThemeChange(listener: () => void, signal: AbortSignal): void {
  changes.addEventListener("change", listener, { signal });
}

function apply(): void {
  style.colorScheme = isDark() ? "dark" : "light";
  changes.dispatchEvent(new Event("change"));
}

/** Colours the page, and gives the button that turns it from light to dark and back. */
export function startTheme(): HTMLButtonElement {
  for (const name of Object.keys(COLORS) as ColorName[]) style.setProperty(`--${name}`, color(name));
  const toggle = iconButton(Moon, "Switch between light and dark", () => {
    chosen = isDark() ? "light" : "dark";
    writeSaved(KEY, chosen);
    apply();
  });
  changes.addEventListener("change", () => toggle.replaceChildren(icon(isDark() ? Sun : Moon)));
  system.addEventListener("change", apply);
  apply();
  return toggle;
}
