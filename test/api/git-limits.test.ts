import { run } from "sandglass";
import { expect, test } from "vitest";

const START = "git init -q; git config user.name A; git config user.email a@example.com";

test("an ignore pattern that would make a regular expression backtrack is quick", async () => {
  const name = "a".repeat(200);
  const { stdout } = await run(
    `${START}; echo '${"*a".repeat(30)}*b' > .git/info/exclude; touch ${name}; git status -s`,
  );
  expect(stdout).toBe(`?? ${name}\n`);
});

test("git's work burns fuel", async () => {
  const script = `${START}; truncate -s 20M big; echo ready; git add big`;
  expect(await run(script, { fuel: 50_000_000 })).toMatchObject({ stdout: "ready\n", stoppedBy: "fuel" });
});

test("a full disk leaves the repository as it was", async () => {
  const script = `${START}; echo a > a; git add a; git commit -qm A; head -c 600000 /dev/urandom > big; git add big; echo $?; git status -s; git show :a`;
  expect((await run(script, { diskBytes: 1_000_000 })).stdout).toBe("128\n?? big\na\n");
});
