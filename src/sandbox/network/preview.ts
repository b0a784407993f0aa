import { previewScript } from "#generated";
import type { PreviewMessage } from "../../preview/message.ts";
import { type Hello, RELOAD, type Session, type Welcome } from "../../preview/protocol.ts";
import type { Data } from "../../protocol/data.ts";
import { randomId } from "../api/random-id.ts";
import type { Sandbox } from "../api/types.ts";
import { maskedData, maskedExcerpt } from "../exchange/masking.ts";
import { checkOptions, invalid } from "../options/arguments.ts";
import { loadAsset } from "../pool/asset-loader.ts";
import { urlOf } from "./fetch-port.ts";
import { type AsCall, PreviewServer } from "./preview-server.ts";
import type { Preview, PreviewOptions } from "./preview-types.ts";

/** `frame-src` is what keeps the page from navigating its own frame to the network. */
const POLICY =
  "default-src 'unsafe-inline' 'unsafe-eval' blob: data:; frame-src 'none'; form-action 'none'; object-src 'none'";
const STYLE = "html, body, iframe { display: block; width: 100%; height: 100%; margin: 0; border: 0 }";

function masked({ type, text, args, stack, url }: PreviewMessage, box: Pick<Sandbox, "mask">): PreviewMessage {
  const masker = { text: (plain: string, isCut = false): string => box.mask(plain, { isCut }) };
  const maskExcerpt = (excerpt: string): string => maskedExcerpt(excerpt, masker);
  return {
    type,
    text: maskExcerpt(text),
    args: maskedData(args as Data, { text: maskExcerpt }) as unknown[],
    stack: box.mask(stack),
    url: box.mask(url),
  };
}

export async function openPreview(
  box: Pick<Sandbox, "onPort" | "mask">,
  port: number,
  options: PreviewOptions = {},
  asCall: AsCall,
): Promise<[preview: Preview, path: string, close: () => void]> {
  const { path = "/", onMessage } = checkOptions("box.preview", options, ["path", "onMessage"]);
  if (onMessage !== undefined && typeof onMessage !== "function") throw invalid("onMessage", "a function", onMessage);
  const first = urlOf(port, path);
  const script = new TextDecoder().decode(await loadAsset("preview"));
  const hear = onMessage && ((message: PreviewMessage): unknown => onMessage(masked(message, box)));
  const server = new PreviewServer(port, first, asCall, hear);
  const stopWatching = box.onPort((event) => event.port === port && server.notePort(event.open));
  const token = randomId();
  let session: Session = { entries: [{ url: first.href }], at: 0, storages: { localStorage: [], sessionStorage: [] } };
  /** For each frame that shows the preview, its current page. */
  const pages = new Map<Window, AbortController>();
  const onHello = ({ data, source, ports: [page] }: MessageEvent<Partial<Hello> | null>): void => {
    if (data?.sandglassPreview !== token) return;
    session = data.session ?? session;
    if (!page || !source) return;
    for (const [frame, gone] of pages) if ((frame === source || frame.closed) && pages.delete(frame)) gone.abort();
    const gone = new AbortController();
    pages.set(source as Window, gone);
    server.serve(page, gone.signal);
    page.postMessage({ script, session, isHeard: onMessage !== undefined } satisfies Welcome);
  };
  addEventListener("message", onHello);
  const head = `<meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}"><title>Preview</title><style>${STYLE}</style>`;
  const html = `<!doctype html><html lang="en" data-token="${token}">${head}<body><script>${previewScript.replaceAll("</", "<\\/")}</script>`;
  const reload = (): void => {
    for (const frame of pages.keys()) frame.postMessage(RELOAD, "*");
  };
  const close = (): void => {
    removeEventListener("message", onHello);
    stopWatching();
    for (const gone of pages.values()) gone.abort();
  };
  return [{ url: `data:text/html,${encodeURIComponent(html)}`, reload }, path, close];
}
