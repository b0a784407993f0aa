import { h } from "../../widgets/dom.ts";

/** Where a program is answered. It stays between two questions, so that a phone's keyboard does too. */
export class InputField {
  readonly element: HTMLInputElement = h("input", {
    part: "input",
    "aria-label": "Input for the program",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "send",
    hidden: true,
    onkeydown: (event: KeyboardEvent) => this.#onKey(event),
    onpaste: (event: ClipboardEvent) => this.#onPaste(event),
  });
  readonly endButton: HTMLElement = h(
    "button",
    { part: "button", hidden: true, onclick: () => this.#end() },
    "End input",
  );
  /** Lines that were sent while the program was busy. They wait for its next questions, as at a terminal. */
  #ahead: (string | null)[] = [];
  #answer: ((line: string | null) => void) | undefined;
  readonly #onLeave: () => void;

  /** `onLeave` must move the focus, which is on something that is about to be hidden. */
  constructor(onLeave: () => void) {
    this.#onLeave = onLeave;
  }

  /** A line with its newline. Null when the reader ends the input. */
  ask(isSecret: boolean): Promise<string | null> {
    this.element.type = isSecret ? "password" : "text";
    this.element.hidden = this.endButton.hidden = false;
    const answered = new Promise<string | null>((resolve) => {
      this.#answer = resolve;
    });
    this.#deliver();
    return answered;
  }

  close(): void {
    if (this.element.matches(":focus") || this.endButton.matches(":focus")) this.#onLeave();
    this.element.hidden = this.endButton.hidden = true;
    this.element.value = "";
    this.#ahead = [];
    this.#answer?.(null);
    this.#answer = undefined;
  }

  #onKey(event: KeyboardEvent): void {
    const isEnd = event.ctrlKey && event.key === "d";
    if (!isEnd && (event.key !== "Enter" || event.isComposing)) return;
    event.preventDefault();
    if (isEnd) this.#end();
    else this.#sendTyped("\n");
  }

  #sendTyped(ending: string): void {
    const text = this.element.value + ending;
    this.element.value = "";
    if (text) this.#send(text);
  }

  /** Half a line still reaches the program, as the last of its input. */
  #end(): void {
    this.#sendTyped("");
    this.#send(null);
  }

  /** The browser would join several lines into one. */
  #onPaste(event: ClipboardEvent): void {
    const { value, selectionStart, selectionEnd } = this.element;
    const pasted = event.clipboardData?.getData("text") ?? "";
    if (!pasted.includes("\n")) return;
    event.preventDefault();
    const lines = `${value.slice(0, selectionStart ?? 0)}${pasted}${value.slice(selectionEnd ?? 0)}`.split(/\r?\n/);
    this.element.value = lines.pop() ?? "";
    for (const line of lines) this.#send(`${line}\n`);
  }

  #send(line: string | null): void {
    this.#ahead.push(line);
    this.#deliver();
  }

  #deliver(): void {
    const line = this.#answer && this.#ahead.shift();
    if (line === null) this.close();
    else if (line !== undefined) {
      this.#answer?.(line);
      this.#answer = undefined;
    }
  }
}
