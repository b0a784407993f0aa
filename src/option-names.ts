// Shared by the core, which refuses any other option, and by the subpaths, which pass these on.

export const WORKSPACE_OPTION_NAMES = [
  "from",
  "files",
  "readOnly",
  "diskBytes",
  "maxFiles",
  "network",
  "secrets",
  "labels",
  "runtimes",
  "functions",
  "store",
  "onAudit",
] as const;
