import { AsyncResource, type AsyncResourceOptions } from "node:async_hooks";
import EventEmitter from "node:events";

type Options = AsyncResourceOptions & { name?: string; captureRejections?: boolean };

export class EventEmitterAsyncResource extends EventEmitter {
  readonly #resource: AsyncResource;

  constructor(given: Options | string = {}) {
    const options = typeof given === "string" ? { name: given } : given;
    super(options);
    const resource = new AsyncResource(options.name ?? new.target.name, options);
    this.#resource = Object.assign(resource, { eventEmitter: this });
  }

  override emit(name: string | symbol, ...args: unknown[]): boolean {
    return this.#resource.runInAsyncScope((): boolean => super.emit(name, ...args));
  }

  emitDestroy(): void {
    this.#resource.emitDestroy();
  }

  get asyncId(): number {
    return this.#resource.asyncId();
  }

  get triggerAsyncId(): number {
    return this.#resource.triggerAsyncId();
  }

  get asyncResource(): AsyncResource {
    return this.#resource;
  }
}
