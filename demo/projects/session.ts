import { AppWindow, TriangleAlert, X } from "lucide";
import { fill, h } from "../../src/integrations/widgets/dom.ts";
import { messageOf } from "../../src/integrations/widgets/message-of.ts";
import { Workbench } from "../code/workbench.ts";
import { button, emptyState, iconButton } from "../ui/controls.ts";
import { notify, reporting } from "../ui/notices.ts";
import { lastProject, type RunSettings, rememberProject, updateSettings } from "./catalog.ts";
import { EXAMPLES, FIRST_EXAMPLE } from "./examples.ts";
import { fromFragment, LINK_PREFIX } from "./link.ts";
import {
  eraseProject,
  hasCode,
  nameOfProject,
  newProjectId,
  type OpenProject,
  openProject,
  type Seed,
} from "./open.ts";

const FROM_LINK = "These files came from a link, and run only when you ask. Your own projects are untouched.";
const WITH_INSTALLS = "Package installs are on, so this project can reach the registries of npm and pip.";
const UNSTORED =
  "This browser gives the playground no storage, so your work ends with this tab. Download it to keep it.";

function banner(text: string): HTMLElement {
  const dismiss = iconButton(X, "Dismiss", () => element.remove());
  const element: HTMLElement = h("div", { class: "banner", role: "note" }, h("span", {}, text), dismiss);
  return element;
}

/** Which project this tab has open. A project is open in one tab at a time, and tabs hand it over on request. */
export class Session {
  readonly element = h("div", { class: "code" });
  workbench: Workbench | undefined;
  id = FIRST_EXAMPLE;
  readonly #tabs = new BroadcastChannel("sandglass-playground");
  readonly #onChange: (name: string) => void;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(onChange: (name: string) => void) {
    this.#onChange = onChange;
    this.#tabs.onmessage = ({ data: wanted }) => reporting(() => this.#inTurn(() => this.#handOver(wanted)));
    addEventListener("hashchange", () => reporting(() => this.start()));
  }

  /** Opens the link in the address, or else the last project. */
  async start(): Promise<void> {
    try {
      if (location.hash.startsWith(LINK_PREFIX)) {
        const shared = await fromFragment(location.hash);
        const note = shared.settings?.installs ? `${FROM_LINK} ${WITH_INSTALLS}` : FROM_LINK;
        return await this.create({ ...shared, name: `${shared.name || "Files"} (shared)` }, note);
      }
    } catch (error) {
      notify(messageOf(error), "fault");
    }
    const last = this.workbench ? this.id : (lastProject() ?? "");
    await this.open(nameOfProject(last) === undefined ? FIRST_EXAMPLE : last);
  }

  open(id: string): Promise<void> {
    return this.#inTurn(() => this.#open(id));
  }

  /** Always a new project, so it can replace nothing. If it cannot be made, the open one stays. */
  create(seed: Seed, note?: string): Promise<void> {
    return this.#inTurn(async () => {
      await this.workbench?.save();
      const project = await openProject(newProjectId(), seed);
      await this.#close();
      this.#select(project.id);
      await this.#show(project, note);
    });
  }

  rename(name: string): void {
    updateSettings(this.id, { name });
    if (this.workbench) this.workbench.project.name = name;
    this.#select(this.id);
  }

  /** Removes the open project's files and snapshots. An example then starts afresh. */
  async erase(): Promise<void> {
    await this.#inTurn(async () => {
      if (this.workbench) await eraseProject(this.workbench.project);
      await this.#close();
    });
    await this.open(EXAMPLES.has(this.id) ? this.id : FIRST_EXAMPLE);
  }

  async #open(id: string): Promise<void> {
    if (id === this.id && this.workbench) return rememberProject(id);
    await this.#close();
    this.#select(id);
    try {
      await this.#show(await openProject(id));
    } catch (error) {
      if (hasCode(error, "locked")) return this.#showLocked();
      if (hasCode(error, "not_found") && !EXAMPLES.has(id)) {
        await this.#open(FIRST_EXAMPLE);
        return notify(messageOf(error), "fault");
      }
      const again = button("Try again", () => this.open(id));
      fill(this.element, emptyState(TriangleAlert, "This project could not be opened", messageOf(error), again));
    }
  }

  /** A sandbox gets its packages and its network when it is opened. */
  async #reopenWith(change: RunSettings): Promise<Workbench | undefined> {
    await this.#inTurn(async () => {
      await this.#close();
      updateSettings(this.id, change);
      await this.#open(this.id);
    });
    return this.workbench;
  }

  #inTurn(step: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => {});
    return done;
  }

  #select(id: string): void {
    this.id = id;
    rememberProject(id);
    this.#onChange(nameOfProject(id) ?? "Project");
  }

  async #show(project: OpenProject, note?: string): Promise<void> {
    const workbench = new Workbench(project, (change) => this.#reopenWith(change));
    this.workbench = workbench;
    await workbench.start();
    fill(this.element, note && banner(note), !workbench.project.isStored && banner(UNSTORED), workbench.element);
  }

  async #close(): Promise<void> {
    await this.workbench?.close();
    this.workbench = undefined;
    this.element.replaceChildren();
  }

  async #handOver(wanted: unknown): Promise<void> {
    if (wanted !== this.id || !this.workbench) return;
    await this.#close();
    this.#showLocked();
  }

  #showLocked(): void {
    const take = async (): Promise<void> => {
      this.#tabs.postMessage(this.id);
      // Each try waits a second for the lock, and a tab in the background may be slow to let go.
      for (let tries = 0; tries < 5 && !this.workbench; tries++) await this.open(this.id);
    };
    const text = "A project is open in one tab at a time, so that edits cannot overwrite each other.";
    const taking = button("Use it here", take, { class: "primary" });
    fill(this.element, emptyState(AppWindow, "This project is open in another tab", text, taking));
  }
}
