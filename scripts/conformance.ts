// Scores the built package in Chromium, and prints each miss.
//
//   npm run conformance -- [FLAG]... [name of a suite]...
//
// docs/development.md has the flags.

import { parseArgs } from "node:util";
import { launchChromium } from "./chromium.ts";
import { benchmarkSuites } from "./conformance/benchmarks.ts";
import { corpusSuites } from "./conformance/corpus.ts";
import { determinismSuite } from "./conformance/determinism.ts";
import { durabilitySuites } from "./conformance/durability.ts";
import { gitInstallSuite } from "./conformance/git-install.ts";
import { nodeTestsSuite } from "./conformance/node-tests.ts";
import { npmPackagesSuite, polyglotSuite } from "./conformance/npm-packages.ts";
import { packagesSuite } from "./conformance/packages.ts";
import { playgroundSuite } from "./conformance/playground.ts";
import { promptsSuite } from "./conformance/prompts.ts";
import { pythonPackageSuites } from "./conformance/python-packages.ts";
import { responsivenessSuite } from "./conformance/responsiveness.ts";
import { shellRandom } from "./conformance/shell-random.ts";
import { stressSuites } from "./conformance/stress.ts";
import { test262Suites } from "./conformance/test262.ts";
import { tierSuites } from "./conformance/tier.ts";
import { tscSuite } from "./conformance/tsc.ts";
import { wasiSuites } from "./conformance/wasi.ts";
import { webTemplatesSuite } from "./conformance/web-templates.ts";
import { openPackagePage, servePackage } from "./package-page.ts";

const { values, positionals } = parseArgs({
  options: {
    corpus: { type: "string", default: "../shared/corpus" },
    "wasi-testsuite": { type: "string" },
    test262: { type: "string" },
    "test262-only": { type: "string" },
    "node-tests": { type: "string", default: "../shared/node-test" },
    "npm-packages": { type: "string", default: "../shared/npm-packages" },
    polyglot: { type: "string", default: "../shared/polyglot-benchmark" },
    only: { type: "string" },
    python: { type: "string" },
    packages: { type: "string" },
    registry: { type: "string" },
    "python-packages": { type: "string", default: "../shared/python-packages" },
    "numpy-tests": { type: "string", default: "../shared/numpy-tests" },
    "numpy-files": { type: "string" },
  },
  allowPositionals: true,
});
const suites = [
  ...corpusSuites(values.corpus),
  ...wasiSuites({ testsuite: values["wasi-testsuite"] }),
  ...benchmarkSuites({ corpus: values.corpus, packages: values["python-packages"], python: values.python }),
  ...test262Suites({ folder: values.test262, only: values["test262-only"] }),
  nodeTestsSuite(values["node-tests"], values.only),
  npmPackagesSuite(values["npm-packages"], values.only),
  polyglotSuite(values.polyglot, values.only),
  tscSuite,
  ...tierSuites(values.corpus),
  ...stressSuites,
  responsivenessSuite,
  promptsSuite,
  ...durabilitySuites,
  determinismSuite,
  shellRandom,
  gitInstallSuite,
  webTemplatesSuite,
  playgroundSuite(values["python-packages"]),
  ...pythonPackageSuites({
    wheels: values["python-packages"],
    numpyTests: values["numpy-tests"],
    only: values["numpy-files"],
  }),
  packagesSuite(values.packages, values.registry),
];
const unknown = positionals.find((name) => !suites.some((suite) => suite.name === name));
if (unknown)
  throw new Error(`There is no suite "${unknown}". There are: ${suites.map(({ name }) => name).join(", ")}.`);

const [browser, server] = await Promise.all([launchChromium(), servePackage()]);
try {
  for (const suite of suites.filter(({ name, isOptIn }) =>
    positionals.length === 0 ? !isOptIn : positionals.includes(name),
  )) {
    const page = await openPackagePage(browser, server);
    const score = await suite.score(page);
    await page.close();
    if ("skipped" in score) {
      console.log(`${suite.name}: skipped, since ${score.skipped}`);
      continue;
    }
    const { passed, misses, note } = score;
    console.log(`${suite.name}: ${passed}/${passed + misses.length}${note ? ` (${note})` : ""}`);
    for (const { id, reason, excuse } of misses) {
      console.log(excuse ? `  excused ${id}: ${excuse}` : `  MISS ${id}: ${reason.replaceAll("\n", "\n    ")}`);
      if (!excuse) process.exitCode = 1;
    }
  }
} finally {
  await Promise.all([browser.close(), server.close()]);
}
