import type { RemoteJob } from "./remote-job.ts";
import type { RunContext } from "./run-record.ts";

/** Where the parts of a sandbox start their jobs. */
export interface JobHost {
  readonly context: RunContext;
  /** Hands the job to the pool, and stops it when the sandbox closes, pauses or is restored. */
  launch<Job extends RemoteJob>(create: (context: RunContext) => Job): Job;
}
