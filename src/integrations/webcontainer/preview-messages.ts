import type { PreviewMessage as Report } from "sandglass";
import type { PreviewMessage } from "./types.ts";

export enum PreviewMessageType {
  UncaughtException = "PREVIEW_UNCAUGHT_EXCEPTION",
  UnhandledRejection = "PREVIEW_UNHANDLED_REJECTION",
  ConsoleError = "PREVIEW_CONSOLE_ERROR",
}

export function isPreviewMessage(data: unknown): data is PreviewMessage {
  return Object.values<unknown>(PreviewMessageType).includes((data as PreviewMessage | undefined)?.type);
}

/** Undefined for what the original does not forward. */
export function previewMessageOf(report: Report, port: number, forwardsConsole: boolean): PreviewMessage | undefined {
  const { type, text, args, stack } = report;
  const { pathname, search, hash } = new URL(report.url);
  const page = { previewId: String(port), port, pathname, search, hash };
  // The original gives an error's message without its name.
  const message = text.replace(/^\w*Error: /, "");
  if (type === "exception") return { ...page, type: PreviewMessageType.UncaughtException, message, stack };
  if (type === "rejection") return { ...page, type: PreviewMessageType.UnhandledRejection, message, stack };
  return type === "error" && forwardsConsole
    ? { ...page, type: PreviewMessageType.ConsoleError, args, stack }
    : undefined;
}
