import { Snippet } from "./snippet.ts";
import type { SnippetElement, SnippetEvents } from "./types.ts";

export type { SnippetElement, SnippetEvents, TestResult } from "./types.ts";

type CustomEvents = { [Name in keyof SnippetEvents]: CustomEvent<SnippetEvents[Name]> };

declare global {
  interface HTMLElementTagNameMap {
    "sandglass-snippet": SnippetElement;
  }
  interface GlobalEventHandlersEventMap extends CustomEvents {}
}

// A server has no registry, and a page may have loaded another copy of this script.
if (typeof customElements !== "undefined" && !customElements.get("sandglass-snippet")) {
  customElements.define("sandglass-snippet", Snippet);
}
