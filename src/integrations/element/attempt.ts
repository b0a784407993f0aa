import { type CellResult, type Run, type RunOptions, type RunResult, run, type Workspace } from "sandglass";
import { base64 } from "../../protocol/base64.ts";
import { LANGUAGES, snippetFileOf } from "../../protocol/languages.ts";
import { pictureTypeOf } from "../../protocol/pictures.ts";
import { counted, describeEnding } from "../widgets/describe.ts";
import { DrawingEvents } from "../widgets/drawing-events.ts";
import { errorPlace } from "../widgets/error-places.ts";
import { follow, loadRuntime, typedLines } from "../widgets/running.ts";
import type { Exercise } from "./exercise.ts";
import { hintFor } from "./results/hints.ts";
import { Results } from "./results/results.ts";
import { Transcript } from "./results/transcript.ts";
import { type PastRun, Session } from "./session.ts";
import type { SnippetState } from "./snippet.ts";
import type { SnippetEvents, TestResult } from "./types.ts";
import type { View } from "./view.ts";
import { type PackageListener, packageListeners, workspaceOf } from "./workspace.ts";

export interface Request {
  readonly state: SnippetState;
  /** All the page's snippets. */
  readonly states: ReadonlyMap<Element, SnippetState>;
  readonly code: string;
  readonly view: View;
  readonly signal: AbortSignal;
  readonly fromFirstStep: boolean;
  emit<Name extends keyof SnippetEvents>(name: Name, detail: SnippetEvents[Name]): void;
}

const MAX_PICTURE_FILES = 12;
const NOTICED_WAIT_MS = 1000;
const PICTURE_NAME = /\.(png|jpe?g|gif|webp|svg)$/i;

const nextTask = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));

/** One press of Run: loads what is needed, runs the program, and then its tests. */
class Attempt {
  readonly #request: Request;
  readonly #exercise: Exercise;
  readonly #results: Results;
  readonly #transcript: Transcript;
  /** The snippets of its session, or else itself alone. */
  readonly #members: readonly SnippetState[];
  readonly #session: Session | undefined;
  readonly #past: PastRun;
  /** What tracebacks and steps call the editor's code. */
  #file: string;
  #activity = "Running…";
  #isOver = false;

  constructor(request: Request) {
    const { state, states, view, code } = request;
    const { session, language, stdin = "", hasSteps } = state.exercise;
    view.results ??= new Results(view);
    this.#request = request;
    this.#exercise = state.exercise;
    this.#results = view.results;
    this.#transcript = new Transcript(view.results.output, hasSteps);
    this.#members = session ? [...states.values()].filter(({ exercise }) => exercise.session === session) : [state];
    this.#session = session ? Session.join(session, this.#members) : undefined;
    this.#past = { language, code, stdin };
    this.#file = `/workspace/${snippetFileOf(language)}`;
  }

  /** Null if it was stopped while loading. */
  async make(): Promise<RunResult | null> {
    const { state, signal, emit } = this.#request;
    const { language, limits, tests } = this.#exercise;
    const results = this.#results;
    const onPackage: PackageListener = (name, fraction) => {
      if (this.#isOver) return;
      if (fraction === 1) results.say(this.#activity);
      else results.showLoading(name, fraction);
    };
    if (this.#members.some(({ exercise }) => exercise.packages !== null)) packageListeners.add(onPackage);
    try {
      const loading = loadRuntime(language, signal, (done, total) =>
        results.showLoading(LANGUAGES[language].title, done / total),
      );
      const aborted = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
      const [workspace] = await Promise.all([Promise.race([workspaceOf(state, this.#members), aborted]), loading]);
      results.say(signal.aborted ? "Stopped." : this.#activity);
      if (signal.aborted || !workspace) return null;
      const startedAt = performance.now();
      const result = await this.#runProgram(workspace);
      // "Finished in 9 ms" would puzzle a reader who has just watched it count down.
      const hasWaited = result.ok && performance.now() - startedAt > result.durationMs + NOTICED_WAIT_MS;
      const isFailure = !result.ok && result.stoppedBy !== "abort";
      results.say(hasWaited ? "Finished." : describeEnding(result, limits), isFailure ? "error" : undefined);
      await this.#showResult(result, isFailure);
      emit("sandglass-result", result);
      // A program that ran into a limit would do so again in each test.
      if (tests.length > 0 && !result.stoppedBy) await this.#runTests(workspace);
      return result;
    } catch (error) {
      results.say("");
      throw error;
    } finally {
      packageListeners.delete(onPackage);
    }
  }

  async #runProgram(workspace: Workspace): Promise<RunResult> {
    const { state, signal, emit } = this.#request;
    const { stdin, hasSteps, limits } = this.#exercise;
    const { diskBytes: _diskBytes, maxFiles: _maxFiles, ...runLimits } = limits;
    const { output, closeButton } = this.#results;
    const transcript = this.#transcript;
    const events = new DrawingEvents(
      () => output.drawing,
      (drawing) => this.#onListen(drawing, events),
    );
    const options: RunOptions = {
      ...runLimits,
      signal,
      events,
      stdin: stdin ?? typedLines((isSecret) => this.#ask(isSecret)),
      trace: hasSteps,
      // The reader sees a countdown count, and has Stop.
      countSleep: false,
      onDisplay(display): void {
        transcript.display(display);
        emit("sandglass-display", display);
      },
    };
    try {
      const { language, code } = this.#past;
      const started = await this.#session?.start(this.#past, workspace, options);
      this.#file = started?.file ?? this.#file;
      const running = (started?.running as Run | undefined) ?? run({ language, code }, { ...workspace, ...options });
      const result: RunResult & Partial<CellResult> = await follow(running, ({ stream, text }) => {
        transcript.print(stream, text);
        emit("sandglass-output", { stream, text });
      });
      this.#session?.note(state, this.#past, result.ok, result.stateLost === true);
      return result;
    } finally {
      this.#isOver = true;
      if (closeButton.matches(":focus")) output.element.focus({ preventScroll: true });
      closeButton.hidden = true;
      events.close();
      output.input.close();
      output.draw();
    }
  }

  async #ask(isSecret: boolean): Promise<string | null> {
    // The prompt may still be on its way, and an answer that was typed ahead must not be shown before it.
    for (let length = -1; length !== this.#transcript.length; await nextTask()) length = this.#transcript.length;
    if (this.#isOver) return null;
    this.#results.say("Waiting for input…");
    const line = await this.#results.output.ask(isSecret);
    if (!this.#isOver) this.#results.say(this.#activity);
    if (line === null) return null;
    if (!isSecret) this.#transcript.noteTyped(line);
    this.#past.stdin += line;
    return line;
  }

  #onListen(drawing: HTMLElement, events: DrawingEvents): void {
    const { closeButton, output } = this.#results;
    this.#activity = "The drawing takes keys and clicks.";
    this.#results.say(this.#activity);
    closeButton.hidden = false;
    closeButton.onclick = (): void => events.close();
    // Only from within the element: the reader may have moved on to another.
    if (!this.#request.view.root.activeElement) return;
    drawing.focus({ preventScroll: true });
    void output.drawn.then(() => drawing.scrollIntoView({ block: "nearest", behavior: "smooth" }));
  }

  async #showResult(result: RunResult & Partial<CellResult>, isFailure: boolean): Promise<void> {
    const { language } = this.#exercise;
    const { view, code } = this.#request;
    const { output } = this.#results;
    const mainFile = snippetFileOf(language);
    const stderr = result.stderr.replaceAll(this.#file, `/workspace/${mainFile}`);
    const line = isFailure ? errorPlace(stderr, (path) => path === mainFile)?.line : undefined;
    const sentence = this.#sessionHint(result, isFailure) ?? (isFailure ? hintFor(stderr, language) : undefined);
    this.#showValue(result);
    this.#showPictureFiles(result);
    this.#results.showHint(line, sentence, isFailure);
    // The reader may have edited it meanwhile.
    if (line !== undefined && view.code.text === code) view.code.mark = { line, kind: "error" };
    output.draw();
    if (result.trace?.steps.length) await this.#showSteps(result.trace, line);
    await output.drawn;
  }

  /** A session's snippet shows its last value, as a notebook's cell does. */
  #showValue({ value, displays, output }: RunResult & Partial<CellResult>): void {
    const isHeldBack = value === "undefined" || this.#request.code.trimEnd().endsWith(";");
    if (!value || isHeldBack || displays.some(({ data }) => data["text/plain"] === value)) return;
    // That of a plot's last call is only a list of its lines.
    if (/^\[?(<matplotlib\.|<Axes|<BarContainer|Text\()/.test(value)) return;
    this.#transcript.print("stdout", `${output === "" || output.endsWith("\n") ? "" : "\n"}${value}\n`);
  }

  #showPictureFiles({ artifacts }: RunResult): void {
    for (const path of Object.keys(artifacts)
      .filter((name) => PICTURE_NAME.test(name))
      .slice(0, MAX_PICTURE_FILES)) {
      const bytes = artifacts[path] as Uint8Array;
      const type = pictureTypeOf(bytes);
      const content = type === "image/svg+xml" ? new TextDecoder().decode(bytes) : type && base64.encode(bytes);
      if (type && content) this.#transcript.showFile(path, { [type]: content, "text/plain": path });
    }
  }

  #sessionHint({ stateLost, stderr }: RunResult & Partial<CellResult>, isFailure: boolean): string | undefined {
    const { element } = this.#request.state;
    const session = this.#session;
    if (!session || this.#members.length < 2) return undefined;
    if (stateLost) return "That also cleared the variables that this snippet shares with others. Run those again.";
    const isSkipped = (other: SnippetState): boolean =>
      !session.hasRun(other) &&
      Boolean(other.element.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING);
    const lacksSomething = isFailure && /is not defined|No such file/i.test(stderr);
    return lacksSomething && this.#members.some(isSkipped)
      ? "This snippet builds on one above it. Run that one first."
      : undefined;
  }

  async #showSteps(
    { steps, truncated }: NonNullable<RunResult["trace"]>,
    errorLine: number | undefined,
  ): Promise<void> {
    const { view, code, fromFirstStep } = this.#request;
    const { Stepper } = await import("../widgets/stepper.ts");
    const stepper = new Stepper({
      steps,
      truncated,
      file: this.#file,
      onStep: ({ event, outputOffset, value }, line, isLast): void => {
        this.#transcript.showUpTo(isLast ? Number.POSITIVE_INFINITY : outputOffset);
        const hasEnded = isLast && event === "return" && !value;
        const shown = isLast && errorLine !== undefined ? errorLine : line;
        const kind = event === "exception" || (isLast && errorLine !== undefined) ? "error" : "step";
        view.code.mark = shown === undefined || hasEnded || view.code.text !== code ? undefined : { line: shown, kind };
      },
    });
    this.#results.steps.append(stepper.element);
    stepper.go(fromFirstStep ? 0 : steps.length - 1);
    if (fromFirstStep && view.root.activeElement) stepper.focus();
  }

  async #runTests(workspace: Workspace): Promise<void> {
    const { state, code, view, signal, emit } = this.#request;
    const exercise = this.#exercise;
    const { runTest } = await import("./tests/run-test.ts");
    const earlier = this.#session?.runsBefore(state);
    const tests: TestResult[] = [];
    for (const test of exercise.tests) {
      view.say(`Running test ${tests.length + 1} of ${exercise.tests.length}…`);
      const result = await runTest({ exercise, code, workspace, earlier, signal }, test);
      if (signal.aborted) return view.say("Stopped.");
      tests.push(result);
      view.showTests(exercise.tests, tests);
    }
    const count = tests.filter(({ passed }) => passed).length;
    const passed = count === tests.length;
    view.say(`${count} of ${counted(tests.length, "test")} passed.`, passed ? "success" : "error");
    emit("sandglass-tests", { passed, tests });
  }
}

export const attempt = (request: Request): Promise<RunResult | null> => new Attempt(request).make();
