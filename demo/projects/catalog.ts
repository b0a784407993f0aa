import { readSaved, writeSaved } from "../../src/integrations/widgets/saved.ts";
import type { ChosenLimits } from "../run/gauges.ts";

/** How a project runs. A share link carries these too. */
export interface RunSettings {
  /** The file that was chosen for Run. */
  main?: string;
  /** The file that is a run's input. Without one, the user types it. */
  input?: string;
  limits?: ChosenLimits;
  pythonPackages?: boolean;
  /** Whether programs may reach the registries of npm and pip. */
  installs?: boolean;
}

/** What the playground remembers about a project, beside its files. */
export interface Settings extends RunSettings {
  /** Only projects that the visitor made, or got by a link, have one here. */
  name?: string;
  open?: string;
  /** The file that Run last stood on, whether or not it was chosen. */
  program?: string;
}

const PROJECTS = "sandglass-playground:projects";
const LAST = "sandglass-playground:last";

/** Stands in while the browser forbids storage, or has no room left in it. */
let unstored: Record<string, Settings> | undefined;

/** Read each time, since another tab may have changed it. */
export function allSettings(): Record<string, Settings> {
  try {
    return unstored ?? JSON.parse(readSaved(PROJECTS) ?? "null") ?? {};
  } catch {
    return {};
  }
}

/** Null forgets the project. */
export function updateSettings(id: string, change: Settings | null): void {
  const { [id]: old, ...others } = allSettings();
  const all = change ? { ...allSettings(), [id]: { ...old, ...change } } : others;
  unstored = writeSaved(PROJECTS, JSON.stringify(all)) ? undefined : all;
}

/** False if a reload would forget that the project exists. */
export const isListedForGood = (id: string): boolean => readSaved(PROJECTS)?.includes(JSON.stringify(id)) ?? false;

/** This tab's own, which its history keeps over a reload, or else any tab's. */
export const lastProject = (): string | null => history.state?.project ?? readSaved(LAST);

/** Also drops a share link's fragment, so that a reload does not open the link again. */
export function rememberProject(project: string): void {
  writeSaved(LAST, project);
  history.replaceState({ project }, "", location.pathname + location.search);
}
