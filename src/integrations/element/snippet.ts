import type { RunResult } from "sandglass";
import { messageOf } from "../widgets/message-of.ts";
import { readSaved, writeSaved } from "../widgets/saved.ts";
import { ATTRIBUTES } from "./attributes.ts";
import { type Exercise, readExercise } from "./exercise.ts";
import type { FilePanel } from "./file-panel.ts";
import { dedent } from "./source-text.ts";
import type { SnippetElement, SnippetEvents } from "./types.ts";
import { View } from "./view.ts";

/** So that a server, which has no DOM, can import the module. */
const Base = globalThis.HTMLElement ?? (Object as never);

const SAVED_EDIT_EVENTS = ["storage", "pageshow", "focus"] as const;

/** What the parts that load later may ask of an element. */
export interface SnippetState {
  readonly element: Element;
  readonly exercise: Exercise;
  files(): Promise<FilePanel>;
  /** Set by the session that it has joined, to hear when it leaves the page. */
  onLeave?: () => void;
}

/** Those that are in the page and have no mistake. */
const states = new Map<Element, SnippetState>();

export class Snippet extends Base implements SnippetElement {
  static readonly observedAttributes = ATTRIBUTES;

  readonly #view = new View(this.attachShadow({ mode: "open" }), {
    run: async (fromFirstStep) => {
      this.stop();
      await this.#running?.ended;
      this.#start(fromFirstStep);
    },
    stop: () => this.stop(),
    reset: () => this.reset(),
    edited: () => this.#onEdit(),
  });
  /** A parser or a framework may add the content after the element. */
  readonly #content = new MutationObserver(() => this.#read());
  #exercise: Exercise | undefined;
  /** The original code, if it came as a property or an attribute, as frameworks give it. */
  #givenCode: string | undefined;
  #hasOwnCode = false;
  /** What the results on show came from. */
  #lastRun: string | undefined;
  #files: Promise<FilePanel> | undefined;
  #mistake = "";
  #savedAs: string | undefined;
  #isEdited = false;
  /** The saved edit as this element last read or wrote it. */
  #lastSaved: string | null = null;
  /** Another tab, or another element with the same name, may have saved an edit that the next one here would undo. */
  readonly #takeInSaved = (): void => {
    const saved = this.#savedAs === undefined ? null : readSaved(this.#savedAs);
    if (!this.#exercise || saved === this.#lastSaved) return;
    this.#lastSaved = saved;
    this.#isEdited = saved !== null;
    this.#view.code.text = saved ?? this.#exercise.code;
    this.#onChange();
  };
  #running: { stopper: AbortController; ended: Promise<RunResult | null> } | undefined;

  connectedCallback(): void {
    this.#content.observe(this, { childList: true, characterData: true, subtree: true });
    // A frozen tab hears of no change, so it also looks when the reader comes back to it.
    for (const type of SAVED_EDIT_EVENTS) addEventListener(type, this.#takeInSaved, true);
    if (Object.hasOwn(this, "code")) {
      // It was set before this class was defined, and hides the accessor.
      const { code } = this;
      Reflect.deleteProperty(this, "code");
      this.code = code;
    }
    const isFirst = !this.#exercise;
    this.#read();
    if (isFirst && this.#hasOwnCode && this.#givenCode !== undefined) this.code = this.#givenCode;
  }

  disconnectedCallback(): void {
    queueMicrotask(() => {
      // An element that was only moved is back by now.
      if (this.isConnected) return;
      for (const type of SAVED_EDIT_EVENTS) removeEventListener(type, this.#takeInSaved, true);
      this.stop();
      this.#view.code.setUp();
      const state = states.get(this);
      states.delete(this);
      state?.onLeave?.();
    });
  }

  attributeChangedCallback(name: string, _before: string | null, value: string | null): void {
    if (name === "code") this.#givenCode = value === null ? undefined : dedent(value);
    if (this.isConnected && (this.#exercise || this.#mistake)) this.#read();
  }

  get code(): string {
    this.#catchUp();
    return this.#view.code.text;
  }

  set code(given: string) {
    const code = String(given ?? "");
    // Also when a framework hands back what the reader has just typed.
    if (code === this.code) return;
    this.#view.code.text = code;
    // With saved edits and no original, it is an edit like the reader's own.
    if (!this.#exercise || (!this.#hasOwnCode && (this.#givenCode !== undefined || !this.#savedAs))) {
      this.#givenCode = this.#view.code.text;
      if (!this.#exercise) return;
      this.#exercise = { ...this.#exercise, code: this.#givenCode };
    }
    this.#onEdit();
  }

  run(): Promise<RunResult | null> {
    return this.#start();
  }

  stop(): void {
    this.#running?.stopper.abort();
  }

  reset(): void {
    this.#catchUp();
    this.stop();
    const { code = "", tests = [] } = this.#exercise ?? {};
    this.#lastRun = undefined;
    this.code = code;
    this.#files?.then((files) => files.reset());
    this.#view.clear(tests);
    this.#running?.ended.then(() => this.#view.clear(tests));
    this.#emit("sandglass-reset", { code });
  }

  #start(fromFirstStep = false): Promise<RunResult | null> {
    if (!this.#running) {
      const stopper = new AbortController();
      // A turn later, so that a listener finds the run under way.
      this.#running = { stopper, ended: Promise.resolve().then(() => this.#attempt(stopper.signal, fromFirstStep)) };
    }
    return this.#running.ended;
  }

  async #attempt(signal: AbortSignal, fromFirstStep: boolean): Promise<RunResult | null> {
    const { code } = this;
    const state = states.get(this);
    const view = this.#view;
    try {
      if (!state) throw new Error(this.#mistake || "The element is not in a page.");
      this.#lastRun = code;
      view.clear(state.exercise.tests);
      view.isRunning = true;
      this.#emit("sandglass-run", { code });
      // Not even the library is loaded before the first run.
      const { attempt } = await import("./attempt.ts");
      return await attempt({
        state,
        states,
        code,
        view,
        signal,
        fromFirstStep,
        emit: (name, detail) => this.#emit(name, detail),
      });
    } catch (error) {
      view.say(messageOf(error), "error");
      this.#emit("sandglass-error", { message: messageOf(error) });
      return null;
    } finally {
      this.#running = undefined;
      view.isRunning = false;
    }
  }

  #filePanel(): Promise<FilePanel> {
    const onEdit = (): void => {
      // No code is the same as this, so the results stay faded.
      if (this.#lastRun !== undefined) this.#lastRun = "\0";
      this.#onChange();
    };
    this.#files ??= import("./file-panel.ts").then(({ FilePanel }) => new FilePanel(this.#view.files, onEdit));
    return this.#files.then((panel) => panel.show(this.#exercise?.files ?? [], this.#savedAs));
  }

  #catchUp(): void {
    if (this.#content.takeRecords().length > 0) this.#read();
  }

  #read(): void {
    try {
      const exercise = readExercise(this);
      this.#hasOwnCode = exercise.code !== "";
      this.#exercise = { ...exercise, code: exercise.code || (this.#givenCode ?? "") };
    } catch (error) {
      const [message, before] = [messageOf(error), this.#mistake];
      [this.#exercise, this.#mistake] = [undefined, message];
      states.delete(this);
      this.#view.showMistake(message);
      // Not at once, since the script that is building the element may be about to complete it.
      if (message !== before)
        queueMicrotask(() => this.#mistake === message && this.#emit("sandglass-error", { message }));
      return;
    }
    const savedAs = this.#storageKey(this.#exercise);
    const saved = savedAs !== undefined && savedAs !== this.#savedAs ? readSaved(savedAs) : null;
    // Under a new name it is another exercise, as when a framework uses the element again.
    if (this.#savedAs !== undefined && savedAs !== this.#savedAs) this.#isEdited = false;
    if (savedAs !== this.#savedAs) this.#lastSaved = saved;
    if (!this.#isEdited) this.#view.code.text = saved ?? this.#exercise.code;
    if (this.#exercise.isReadOnly && saved !== null) this.#view.code.text = this.#exercise.code;
    this.#isEdited ||= saved !== null;
    [this.#savedAs, this.#mistake] = [savedAs, ""];
    this.#view.show(this.#exercise);
    if (!this.isConnected) return;
    const files = (): Promise<FilePanel> => this.#filePanel();
    states.set(this, Object.assign(states.get(this) ?? { element: this, files }, { exercise: this.#exercise }));
    // If it cannot be loaded, Run says so.
    if (this.#files || this.#exercise.files.length > 0) files().catch(() => {});
  }

  /** Without a name, edits follow the snippet's own text, so they survive when others are added around it. */
  #storageKey({ code }: Exercise): string | undefined {
    const name = this.getAttribute("persist");
    if (name === null) return undefined;
    if (name) return `sandglass-snippet:${name}`;
    const all = (this.getRootNode() as ParentNode).querySelectorAll(this.localName);
    const place = [...all].filter(({ textContent }) => textContent === this.textContent).indexOf(this);
    return `sandglass-snippet:${JSON.stringify([location.pathname, this.id || [code, place]])}`;
  }

  #onEdit(): void {
    const code = this.#view.code.text;
    this.#isEdited = code !== this.#exercise?.code;
    const edit = this.#isEdited ? code : null;
    if (this.#savedAs !== undefined) {
      if (writeSaved(this.#savedAs, edit)) this.#lastSaved = edit;
      else this.#view.say("Edits cannot be saved in this browser.");
    }
    this.#onChange();
  }

  #onChange(): void {
    const code = this.#view.code.text;
    this.#view.isStale = code !== (this.#lastRun ?? code);
    this.#emit("sandglass-change", { code });
  }

  #emit<Name extends keyof SnippetEvents>(name: Name, detail: SnippetEvents[Name]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  }
}
