// TypeScript cannot have a worker's types beside the DOM's, so these are the few that are used.
interface WorkerEvent {
  readonly request: Request;
  readonly data: unknown;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}
declare const self: {
  readonly registration: { scope: string };
  readonly clients: { claim(): Promise<void> };
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
};
/** The build writes this in. `early` is kept at the first visit, and `late` when it is first used. */
declare const SITE: { version: string; pages: string[]; early: string[]; late: string[] };

const { scope } = self.registration;
const openCache = (): Promise<Cache> => caches.open(`sandglass-playground ${scope}`);
/** Assets have a hash in their names, so releases share a cache. Pages do not, so each release keeps its own. */
const keyOfPage = (page: string): string => `${scope}${page}?${SITE.version}`;
const isAsset = (url: unknown): url is string => typeof url === "string" && url.startsWith(`${scope}assets/`);
/** Many hosts answer a missing file with their index page, which must not be kept in its place. */
const isSound = ({ ok, headers }: Response): boolean => ok && !headers.get("content-type")?.includes("text/html");

async function keep(url: string): Promise<void> {
  const cache = await openCache();
  if (await cache.match(url, { ignoreVary: true })) return;
  const response = await fetch(url);
  if (!isSound(response)) throw new Error(`${url} is missing.`);
  await cache.put(url, response);
}

async function keepPage(page: string): Promise<void> {
  const response = await fetch(scope + page, { cache: "no-cache" });
  if (!response.ok) throw new Error(`${page} is missing.`);
  // A copy, since an answer that came by a redirect cannot serve a navigation.
  await (await openCache()).put(keyOfPage(page), new Response(await response.blob()));
}

async function dropEarlierReleases(): Promise<void> {
  const wanted = new Set([...SITE.pages.map(keyOfPage), ...[...SITE.early, ...SITE.late].map((file) => scope + file)]);
  const cache = await openCache();
  for (const { url } of await cache.keys()) if (!wanted.has(url)) await cache.delete(url, { ignoreVary: true });
}

async function serveAsset(event: WorkerEvent): Promise<Response> {
  const cache = await openCache();
  const kept = await cache.match(event.request.url, { ignoreVary: true });
  if (kept) return kept;
  const response = await fetch(event.request);
  if (isSound(response)) event.waitUntil(cache.put(event.request.url, response.clone()));
  return response;
}

/** From the network if there is one, so that a new release shows at once. */
function servePage(request: Request, page: string): Promise<Response> {
  return fetch(request).catch(async () => (await (await openCache()).match(keyOfPage(page))) ?? Response.error());
}

self.addEventListener("install", (event) => {
  event.waitUntil(Promise.all([...SITE.pages.map(keepPage), ...SITE.early.map((file) => keep(scope + file))]));
});
self.addEventListener("activate", (event) => event.waitUntil(dropEarlierReleases().then(() => self.clients.claim())));
self.addEventListener("message", (event) => isAsset(event.data) && event.waitUntil(keep(event.data)));
self.addEventListener("fetch", (event) => {
  const { url, method } = event.request;
  if (method !== "GET" || !url.startsWith(scope)) return;
  const path = url.slice(scope.length).replace(/[?#].*/, "") || "index.html";
  const page = SITE.pages.find((name) => name === path || name === `${path}.html`);
  if (page) event.respondWith(servePage(event.request, page));
  else if (isAsset(url)) event.respondWith(serveAsset(event));
});

export {};
