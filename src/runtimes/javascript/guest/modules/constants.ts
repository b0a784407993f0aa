import { constants as files } from "../fs/constants.ts";
import { constants as system } from "../os/constants.ts";

export default Object.freeze({ ...system.errno, ...system.priority, ...system.signals, ...files });
