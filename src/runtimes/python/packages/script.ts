// The asset "python-extensions", which a process loads when it first wants native code or a package.
import type { GuestDriver } from "../guest-driver.ts";
import { Extensions } from "./extensions.ts";

export default (driver: GuestDriver): Extensions => new Extensions(driver);
