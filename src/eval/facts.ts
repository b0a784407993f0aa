import type { Report, Summary } from "./types.ts";

const MAX_MODULES = 12;

/** What a reader must know to quote a score, as sentences. The command line and the playground both show them. */
export function factsOf(summary: Summary & Pick<Report, "engines">): string[] {
  const {
    format,
    engines = {},
    scoredReferences,
    tasksWithoutSamples,
    takenFromReplies,
    missingModules = {},
  } = summary;
  const versions = [...new Set(Object.values(engines))].join(", ");
  const modules = Object.entries(missingModules).map(([name, count]) => `${name} (${count})`);
  const more = modules.length > MAX_MODULES ? ` and ${modules.length - MAX_MODULES} more` : "";
  return [
    format && `${format}${versions && `, on ${versions}`}.`,
    scoredReferences && "No samples were given, so these are the benchmark's own references.",
    tasksWithoutSamples && `Tasks that had no sample, and are left out of the score: ${tasksWithoutSamples}.`,
    takenFromReplies && `Samples whose code was taken out of a chat reply: ${takenFromReplies}.`,
    modules.length > 0 && `The sandbox lacks ${modules.slice(0, MAX_MODULES).join(", ")}${more}.`,
  ].filter((fact) => typeof fact === "string");
}
