import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const pages = [
  "README.md",
  "llms.txt",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
].map((path) => [path, readFileSync(path, "utf8")]);
const examples = pages.flatMap(([path, text]) =>
  [...text.matchAll(/^```js\n(import .*?)^```/gms)].map(([, code], index) => [path, index + 1, code]),
);

// An example says what it prints in a comment after each `console.log`.
test.each(examples.filter(([, , code]) => code.includes("); // ")))(
  "%s: example %i prints what it says",
  (_path, _index, code) => {
    const expected = [...code.matchAll(/^console\.log.*\); \/\/ (.*)$/gm)].map(([, line]) => `${line}\n`).join("");
    expect(
      execFileSync(process.execPath, ["--input-type=module", "-e", code], { encoding: "utf8", timeout: 50_000 }),
    ).toBe(expected);
  },
);

test.each(pages)("%s has no broken link", (path, text) => {
  const anchorsOf = (file) =>
    [...readFileSync(file, "utf8").matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, link, anchor]) => {
    const file = link ? join(dirname(path), link) : path;
    return !existsSync(file) || (anchor !== undefined && !anchorsOf(file).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
