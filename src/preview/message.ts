/** All of it is the guest's own choice: show it as text. */
export interface PreviewMessage {
  /** A method of `console`, an uncaught exception, or an unhandled rejection. */
  type: "log" | "info" | "debug" | "warn" | "error" | "exception" | "rejection";
  /** As a console would show it, with formats such as `%s` filled in. */
  text: string;
  /** The values that were logged or thrown, as JSON has them. What JSON lacks is described in a string. */
  args: unknown[];
  /** Of the error, or else of the call. */
  stack: string;
  /** The page's address, such as "http://localhost:3000/about". */
  url: string;
}
