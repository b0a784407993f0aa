import type { RunResult } from "sandglass";
import { messageOf } from "../widgets/describe.ts";
import { readSaved, writeSaved } from "../widgets/saved.ts";
import { ATTRIBUTES, type Exercise, readExercise } from "./exercise.ts";
import type { SnippetElement, SnippetEvents } from "./types.ts";
import { View } from "./view.ts";

/** So that a server, which has no DOM, can import the module. */
const Base = globalThis.HTMLElement ?? (Object as never);

const SAVED_EDIT_EVENTS = ["storage", "pageshow", "focus"] as const;

export class Snippet extends Base implements SnippetElement {
  static readonly observedAttributes = ATTRIBUTES;

  readonly #view = new View(this.attachShadow({ mode: "open" }), {
    run: () => this.run(),
    stop: () => this.stop(),
    reset: () => this.reset(),
    edited: () => this.#onEdit(),
  });
  /** A parser or a framework may add the content after the element. */
  readonly #content = new MutationObserver(() => this.#read());
  #exercise: Exercise | undefined;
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
    this.#emit("sandglass-change", { code: this.#view.code.text });
  };
  #running: { stopper: AbortController; ended: Promise<RunResult | null> } | undefined;

  connectedCallback(): void {
    this.#content.observe(this, { childList: true, characterData: true, subtree: true });
    // A frozen tab hears of no change, so it also looks when the reader comes back to it.
    for (const type of SAVED_EDIT_EVENTS) addEventListener(type, this.#takeInSaved, true);
    this.#read();
    if (!Object.hasOwn(this, "code")) return;
    // It was set before this class was defined, and hides the accessor.
    const { code } = this;
    Reflect.deleteProperty(this, "code");
    this.code = code;
  }

  disconnectedCallback(): void {
    queueMicrotask(() => {
      // An element that was only moved is back by now.
      if (this.isConnected) return;
      for (const type of SAVED_EDIT_EVENTS) removeEventListener(type, this.#takeInSaved, true);
      this.stop();
      this.#view.code.language = undefined;
    });
  }

  attributeChangedCallback(): void {
    if (this.isConnected && (this.#exercise || this.#mistake)) this.#read();
  }

  get code(): string {
    this.#catchUp();
    return this.#view.code.text;
  }

  set code(code: string) {
    this.#catchUp();
    this.#view.code.text = String(code);
    this.#onEdit();
  }

  run(): Promise<RunResult | null> {
    if (!this.#running) {
      const stopper = new AbortController();
      // A turn later, so that a listener finds the run under way.
      this.#running = { stopper, ended: Promise.resolve().then(() => this.#attempt(stopper.signal)) };
    }
    return this.#running.ended;
  }

  stop(): void {
    this.#running?.stopper.abort();
  }

  reset(): void {
    this.#catchUp();
    this.stop();
    const { code = "", tests = [] } = this.#exercise ?? {};
    if (this.code !== code) this.code = code;
    this.#view.clear(tests);
    this.#running?.ended.then(() => this.#view.clear(tests));
    this.#emit("sandglass-reset", { code });
  }

  async #attempt(signal: AbortSignal): Promise<RunResult | null> {
    const { code } = this;
    const [exercise, view] = [this.#exercise, this.#view];
    try {
      if (!exercise) throw new Error(this.#mistake || "The element is not in a page.");
      view.clear(exercise.tests);
      view.isRunning = true;
      this.#emit("sandglass-run", { code });
      // Not even the library is loaded before the first run.
      const { attempt } = await import("./attempt.ts");
      return await attempt({ exercise, code, view, signal, emit: (name, detail) => this.#emit(name, detail) });
    } catch (error) {
      view.say(messageOf(error), "error");
      this.#emit("sandglass-error", { message: messageOf(error) });
      return null;
    } finally {
      this.#running = undefined;
      view.isRunning = false;
    }
  }

  #catchUp(): void {
    if (this.#content.takeRecords().length > 0) this.#read();
  }

  #read(): void {
    try {
      this.#exercise = readExercise(this);
    } catch (error) {
      const [message, before] = [messageOf(error), this.#mistake];
      [this.#exercise, this.#mistake] = [undefined, message];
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
    this.#isEdited ||= saved !== null;
    [this.#savedAs, this.#mistake] = [savedAs, ""];
    this.#view.show(this.#exercise);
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
    this.#emit("sandglass-change", { code });
  }

  #emit<Name extends keyof SnippetEvents>(name: Name, detail: SnippetEvents[Name]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  }
}
