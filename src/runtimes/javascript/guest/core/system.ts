import type { ProcessService } from "../../services/process.ts";
import type { ServiceClient } from "../../services/service.ts";
import { service } from "./host.ts";

/** The kernel's calls about this process. */
export const system: ServiceClient<ProcessService> = service<ProcessService>("process");
