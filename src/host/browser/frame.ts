import { frameScript } from "#generated";
import { SandboxError } from "../../errors.ts";

export interface Frame {
  readonly port: MessagePort;
  /** A frame that is removed, or moved in the document, loses its workers. */
  isGone(): boolean;
}

const POLICY = "default-src 'none'; script-src 'unsafe-inline' blob: 'wasm-unsafe-eval'; worker-src blob:";
/** The frame's script posts before the frame has loaded, so by now it would have been heard. */
const SILENCE_AFTER_LOAD_MS = 750;

function frameFailed(reason: string, cause?: unknown): SandboxError {
  return new SandboxError("unavailable", `Could not start the sandbox's frame: ${reason}.`, {
    hint: 'Call configure({ isolation: "worker" }) to run without the frame, or allow it in the page\'s Content-Security-Policy.',
    cause,
  });
}

function createFrame(): Promise<Frame> {
  return new Promise((resolve, reject) => {
    if (typeof document === "undefined") throw frameFailed("there is no document here");
    const element = document.createElement("iframe");
    element.setAttribute("sandbox", "allow-scripts");
    element.title = "Sandglass";
    element.style.setProperty("display", "none", "important");
    try {
      element.srcdoc = `<!doctype html><meta http-equiv="Content-Security-Policy" content="${POLICY}"><script>${frameScript}</script>`;
    } catch (error) {
      throw frameFailed("the page requires Trusted Types", error);
    }
    const listening = new AbortController();
    const { signal } = listening;
    const onMessage = ({ source, data, ports: [port] }: MessageEvent): void => {
      if (source !== element.contentWindow || data !== "sandglass-frame" || !port) return;
      listening.abort();
      resolve({ port, isGone: (): boolean => element.contentWindow !== source });
    };
    const giveUp = (): void => {
      if (signal.aborted) return;
      listening.abort();
      element.remove();
      reject(frameFailed("the page's Content-Security-Policy blocks its inline script"));
    };
    // The second timer lets a message through that a busy page has not yet got round to.
    const onLoad = (): void => void setTimeout(() => setTimeout(giveUp, 100), SILENCE_AFTER_LOAD_MS);
    addEventListener("message", onMessage, { signal });
    element.addEventListener("load", onLoad, { signal });
    // Not in the body, which frameworks and page transitions replace.
    document.documentElement.append(element);
  });
}

let current: Promise<Frame> | undefined;

/** The one frame that holds all of this page's workers. It has no origin and no network. */
export async function openFrame(): Promise<Frame> {
  current ??= createFrame();
  const opening = current;
  let frame: Frame | undefined;
  try {
    frame = await opening;
  } finally {
    if (current === opening && (!frame || frame.isGone())) current = undefined;
  }
  return frame.isGone() ? openFrame() : frame;
}
