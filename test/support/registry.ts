import { createHash } from "node:crypto";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { gzipSync } from "node:zlib";
import { encodeHeader, paddingOf } from "../../src/programs/archive/tar-format.ts";

export type Answer = { body: string | Uint8Array; type?: string; status?: number; token?: string };

/** A loopback server, open to any origin, that answers from a table and records what it is asked. */
export async function serveTable(table: Map<string, Answer>) {
  const requests: { path: string; authorization?: string }[] = [];
  /** Statuses for the next requests to be turned away with. */
  const refusals: number[] = [];
  const server = createServer((request, response) => {
    const [path, { authorization }] = [decodeURIComponent(request.url ?? ""), request.headers];
    const cors = { "Access-Control-Allow-Origin": "*", "Access-Control-Allow-Headers": "authorization" };
    if (request.method === "OPTIONS") return void response.writeHead(204, cors).end();
    requests.push({ path, authorization });
    if (refusals.length > 0) return void response.writeHead(refusals.shift(), { ...cors, "Retry-After": "0" }).end();
    const { body, type = "application/json", status = 200, token } = table.get(path) ?? { body: "", status: 404 };
    if (token && authorization !== token) return void response.writeHead(401, cors).end();
    response.writeHead(status, { ...cors, "Content-Type": type }).end(body);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { host, url: `http://${host}/`, requests, refusals, close };
}

/** A value that starts with "->" is a symbolic link. */
export function tarball(files: Record<string, string>): Uint8Array {
  const blocks = Object.entries(files).flatMap(([name, text]) => {
    const target = text.startsWith("->") ? text.slice(2) : "";
    const data = Buffer.from(target ? "" : text);
    const member = { name, type: target ? "2" : "0", mode: 0o644, size: data.length, seconds: 0, target, owner: "" };
    return [encodeHeader(member), data, new Uint8Array(paddingOf(data.length))];
  });
  return gzipSync(Buffer.concat([...blocks, new Uint8Array(1024)]));
}

/** An npm registry. Each package exports its name and version, with those of its dependencies. */
export async function serveRegistry() {
  const table = new Map<string, Answer>();
  const server = await serveTable(table);
  function publish(id: string, fields: Record<string, unknown> = {}, files: Record<string, string> = {}) {
    const [name, version] = [id.slice(0, id.lastIndexOf("@")), id.slice(id.lastIndexOf("@") + 1)];
    const manifest = { name, version, ...fields };
    const needs = JSON.stringify(Object.keys({ ...Object(fields.dependencies), ...Object(fields.peerDependencies) }));
    const bytes = tarball({
      "package/package.json": JSON.stringify(manifest),
      "package/index.js": `module.exports = "${id}" + ${needs}.map((name) => "(" + require(name) + ")").join("")`,
      ...files,
    });
    const path = `${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
    const integrity = `sha512-${createHash("sha512").update(bytes).digest("base64")}`;
    const listing = JSON.parse(String(table.get(`/${name}`)?.body ?? '{"versions":{},"dist-tags":{}}'));
    listing.versions[version] = { ...manifest, dist: { tarball: server.url + path, integrity } };
    listing["dist-tags"][version.includes("-") ? "next" : "latest"] = version;
    table.set(`/${name}`, { body: JSON.stringify({ name, ...listing }) });
    table.set(`/${path}`, { body: bytes, type: "application/octet-stream" });
    return bytes;
  }
  return { ...server, table, publish };
}
