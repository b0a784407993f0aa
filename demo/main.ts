import { javascript } from "@codemirror/lang-javascript";
import { python } from "@codemirror/lang-python";
import { basicSetup, EditorView } from "codemirror";
import { type OutputChunk, type Run, run, SandboxError } from "sandglass";
import { describeResult } from "./describe-result.ts";
import { EXAMPLES, type Example } from "./examples.ts";

/** Enough to read, and little enough that laying it out keeps the page responsive. */
const LIMITS = { timeoutMs: 10_000, maxOutputBytes: 128 * 1024 };

const element = <Type extends HTMLElement>(id: string): Type => document.getElementById(id) as Type;
const languages = element<HTMLSelectElement>("language");
const runButton = element<HTMLButtonElement>("run");
const stopButton = element<HTMLButtonElement>("stop");
const output = element("output");
const status = element("status");

/** Each language keeps its own editor, so switching loses no edits. */
const editors = new Map<Example, EditorView>();
let running: Run | undefined;

const chosenExample = (): Example => EXAMPLES[languages.selectedIndex] ?? EXAMPLES[0];

function editorOf(example: Example): EditorView {
  const label = EditorView.contentAttributes.of({ "aria-label": `${example.title} code` });
  const syntax =
    example.language === "python" ? python() : javascript({ typescript: example.language === "typescript" });
  const extensions = [basicSetup, syntax, label];
  const editor = editors.get(example) ?? new EditorView({ doc: example.code, extensions });
  editors.set(example, editor);
  return editor;
}

function showEditor(): void {
  element("editor").replaceChildren(editorOf(chosenExample()).dom);
}

/** Guest output is only ever added as text. */
function print({ stream, text }: OutputChunk): void {
  const last = output.lastElementChild;
  const span =
    last?.className === stream
      ? last
      : output.appendChild(Object.assign(document.createElement("span"), { className: stream }));
  span.append(text);
}

function setRunning(current: Run | undefined): void {
  running = current;
  runButton.disabled = current !== undefined;
  stopButton.disabled = current === undefined;
}

async function runCode(): Promise<void> {
  if (running) return;
  const example = chosenExample();
  const current = run({ language: example.language, code: editorOf(example).state.doc.toString() }, LIMITS);
  setRunning(current);
  output.replaceChildren();
  status.textContent = "Running…";
  try {
    for await (const chunk of current) print(chunk);
    status.textContent = describeResult(await current);
  } catch (error) {
    status.textContent = error instanceof SandboxError ? `${error.message} ${error.hint}` : String(error);
  } finally {
    setRunning(undefined);
  }
}

function onKey(event: KeyboardEvent): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  runCode();
}

languages.append(...EXAMPLES.map(({ title }) => new Option(title)));
languages.addEventListener("change", showEditor);
runButton.addEventListener("click", runCode);
stopButton.addEventListener("click", () => running?.stop());
// Ahead of the editor, which has its own use for the key.
addEventListener("keydown", onKey, { capture: true });
showEditor();
