import { readSaved, writeSaved } from "../../src/integrations/widgets/saved.ts";
import type { ChosenLimits } from "../code/gauges.ts";

/** What the playground remembers about a project, beside its files. */
export interface Settings {
  /** Only projects that the visitor made, or got by a link, have one here. */
  name?: string;
  open?: string;
  program?: string;
  limits?: ChosenLimits;
}

const PROJECTS = "sandglass-playground:projects";
const LAST = "sandglass-playground:last";

/** Stands in where the browser forbids storage. */
let unstored: Record<string, Settings> = {};

/** Read each time, since another tab may have changed it. */
export function allSettings(): Record<string, Settings> {
  try {
    return JSON.parse(readSaved(PROJECTS) ?? "null") ?? unstored;
  } catch {
    return unstored;
  }
}

/** Null forgets the project. */
export function updateSettings(id: string, change: Settings | null): void {
  const { [id]: old, ...others } = allSettings();
  const all = change ? { ...allSettings(), [id]: { ...old, ...change } } : others;
  if (!writeSaved(PROJECTS, JSON.stringify(all))) unstored = all;
}

/** This tab's own, which its history keeps over a reload, or else any tab's. */
export const lastProject = (): string | null => history.state?.project ?? readSaved(LAST);

/** Also drops a share link's fragment, so that a reload does not open the link again. */
export function rememberProject(project: string): void {
  writeSaved(LAST, project);
  history.replaceState({ project }, "", location.pathname + location.search);
}
