import type { PreviewMessage } from "../../preview/message.ts";

export type { PreviewMessage };

export interface PreviewOptions {
  /** The first page. "/". */
  path?: string;
  /** Hears the page's console, and the errors that it does not catch. */
  onMessage?: (message: PreviewMessage) => void;
}

export interface Preview {
  /** For an `<iframe>` of this page. */
  readonly url: string;
  /** Loads the page that is shown again, with its path, cookies and storage. So does setting the iframe's `src` again. */
  reload(): void;
}
