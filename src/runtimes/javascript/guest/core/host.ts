import type { ServiceClient } from "../../services/service.ts";
import { natives } from "./natives.ts";

/** A client for the host's `services/<name>.ts`. Import the service's type only, never its code. */
export function service<Service>(name: string): ServiceClient<Service> {
  const client: Record<string, unknown> = {};
  // Each method is bound on first use and then found without the proxy.
  const binder = new Proxy(client, {
    get(_target, method: string): unknown {
      const value = natives.call.bind(undefined, `${name}.${method}`);
      Object.defineProperty(client, method, { value });
      return value;
    },
  });
  return Object.setPrototypeOf(client, binder) as ServiceClient<Service>;
}
