interface Members<Instance, Args extends unknown[]> {
  readonly name: string;
  readonly prototype: Instance;
  /** Stands for the constructor. It first calls `inherit` for the parent. */
  setUp(self: Instance, ...args: Args): void;
}

/**
 * Node's older classes are plain functions, and packages rely on that: they call one without `new`, or apply it to an
 * object of their own. This makes such a function of a class, whose fields must be `declare`d and public.
 */
export function callable<Instance extends object, Args extends unknown[]>(
  members: Members<Instance, Args>,
): new (
  ...args: Args
) => Instance {
  function Class(this: unknown, ...args: Args): unknown {
    // An object that inherits later, or by copying, must be set up too. A module or the global is no such object.
    const isInstance = this instanceof Class || (typeof this === "object" && this !== null && "emit" in this);
    if (!isInstance) return Reflect.construct(Class, args);
    members.setUp(this as Instance, ...args);
    return undefined;
  }
  Class.prototype = Object.defineProperty(members.prototype, "constructor", { value: Class });
  Object.setPrototypeOf(Class, Object.getPrototypeOf(members));
  return Object.defineProperty(Class, "name", { value: members.name.replace(/Members$/, "") }) as never;
}

export function inherit(self: object, Parent: abstract new (...args: never[]) => object, ...args: unknown[]): void {
  Reflect.apply(Parent, self, args);
}

/** Lets a true class be called without `new`. */
export function withoutNew<Class extends new (...args: never[]) => object>(Class: Class): Class {
  function Either(...args: never[]): object {
    return Reflect.construct(Class, args, new.target ?? Either);
  }
  Either.prototype = Object.defineProperty(Class.prototype, "constructor", { value: Either });
  Object.setPrototypeOf(Either, Class);
  return Object.defineProperty(Either, "name", { value: Class.name }) as never;
}
