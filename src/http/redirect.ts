import { type Header, valuesOf } from "./message.ts";

export const MAX_REDIRECTS = 20;

interface Redirectable {
  readonly url: URL;
  readonly method?: string;
  readonly headers?: readonly Header[];
  readonly body?: unknown;
}

/** The request that a response redirects to, if it does, as `fetch` makes it. Credentials stay with their origin. */
export function redirectOf<Request extends Redirectable>(
  request: Request,
  status: number,
  answer: readonly Header[],
): Request | undefined {
  const { url, method = "GET", headers = [] } = request;
  const [location] = valuesOf(answer, "location");
  if (![301, 302, 303, 307, 308].includes(status) || location === undefined || !URL.canParse(location, url))
    return undefined;
  const next = new URL(location, url);
  const becomesGet = status === 303 ? method !== "HEAD" : status < 303 && method === "POST";
  const isDropped = ([name]: Header): boolean =>
    (becomesGet && /^content-/i.test(name)) ||
    (next.origin !== url.origin && /^(authorization|cookie|host)$/i.test(name));
  return {
    ...request,
    url: next,
    headers: headers.filter((header) => !isDropped(header)),
    ...(becomesGet && { method: "GET", body: undefined }),
  };
}
