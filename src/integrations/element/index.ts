import type {} from "react";
import { Snippet } from "./snippet.ts";
import type { SnippetAttributes, SnippetElement, SnippetEvents } from "./types.ts";

export type { SnippetAttributes, SnippetElement, SnippetEvents, TestResult } from "./types.ts";

type CustomEvents = { [Name in keyof SnippetEvents]: CustomEvent<SnippetEvents[Name]> };

declare global {
  interface HTMLElementTagNameMap {
    "sandglass-snippet": SnippetElement;
  }
  interface GlobalEventHandlersEventMap extends CustomEvents {}
}

/** React 19 takes `onsandglass-result` and its kin as listeners. */
type Listeners = { [Name in keyof CustomEvents as `on${Name}`]?: (event: CustomEvents[Name]) => void };
type SnippetRef = { current: SnippetElement | null } | ((element: SnippetElement | null) => void) | null;
/** All that a `<div>` takes too. It is looked up so, and not imported, since a project may have no React. */
type Props<Elements> = Omit<Elements extends { div: infer Div } ? Div : unknown, "ref"> &
  SnippetAttributes &
  Listeners & { ref?: SnippetRef };

declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      "sandglass-snippet": Props<IntrinsicElements>;
    }
  }
  // For a child with `data-file`.
  interface ScriptHTMLAttributes<T> {
    editable?: "";
  }
}

// A server has no registry, and a page may have loaded another copy of this script.
if (typeof customElements !== "undefined" && !customElements.get("sandglass-snippet")) {
  customElements.define("sandglass-snippet", Snippet);
}
