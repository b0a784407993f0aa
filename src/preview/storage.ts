import { page, tellEmbedder, tellShell, visit } from "./link.ts";

// A page with no origin may use neither storage nor cookies. These last for as long as the preview does.

function storageOf(name: keyof typeof visit.storages): object {
  const items = new Map(visit.storages[name]);
  const save = (): true => {
    visit.storages[name] = [...items];
    tellShell({ storages: visit.storages });
    return true;
  };
  const methods = {
    getItem: (key: unknown): string | null => items.get(String(key)) ?? null,
    setItem: (key: unknown, value: unknown): void => void save.call(items.set(String(key), String(value))),
    removeItem: (key: unknown): void => void (items.delete(String(key)) && save()),
    clear: (): void => void save.call(items.clear()),
    key: (index: number): string | null => [...items.keys()][index] ?? null,
    get length(): number {
      return items.size;
    },
  };
  return new Proxy(Object.create(methods), {
    get: (_target, key): unknown => (key in methods ? Reflect.get(methods, key) : items.get(String(key))),
    set: (_target, key, value): boolean => save.call(items.set(String(key), String(value))),
    deleteProperty: (_target, key): boolean => save.call(items.delete(String(key))),
    ownKeys: (): string[] => [...items.keys()],
    getOwnPropertyDescriptor: (_target, key) =>
      items.has(String(key)) ? { value: items.get(String(key)), enumerable: true, configurable: true } : undefined,
  });
}

export function replaceStorage(): void {
  for (const name of ["localStorage", "sessionStorage"] as const)
    Object.defineProperty(globalThis, name, { value: storageOf(name) });
  Object.defineProperty(Document.prototype, "cookie", {
    get: (): string => page.cookie,
    set(cookie: string): void {
      const [pair = ""] = cookie.split(";");
      const others = page.cookie.split("; ").filter((other) => other && other.split("=")[0] !== pair.split("=")[0]);
      const [, maxAge] = /;\s*max-age=(-?\d+)/i.exec(cookie) ?? [];
      const [, expires = ""] = /;\s*expires=([^;]*)/i.exec(cookie) ?? [];
      const isRemoved = maxAge ? Number(maxAge) <= 0 : Date.parse(expires) <= Date.now();
      page.cookie = (isRemoved ? others : [...others, pair]).join("; ");
      tellEmbedder({ cookie, url: page.url.href });
    },
  });
}
