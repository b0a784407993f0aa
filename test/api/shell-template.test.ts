import fc from "fast-check";
import { createSandbox } from "sandglass";
import { describe, expect, test } from "vitest";

// In these templates § is the value, and ¤ is where another construct goes.
const PRELUDE = "p() { printf '[%s]' \"$@\"; }; shopt -s extglob\n";

/** Commands that print something of the value, with what they print. */
const USES = [
  ["p §", (v) => `[${v}]`],
  ["p \"a§b\" 'a§b' a§b $'\\x61§\\x62' $\"a§b\"", (v) => `[a${v}b]`.repeat(5)],
  ['p $§ "$§" ~§', (v) => `[$${v}][$${v}][~${v}]`],
  ["p {a,b}§ {§,c}", (v) => `[a${v}][b${v}][${v}][c]`],
  ["p ${u:-§} \"${u:-§}\" ${PATH:+'§'} \"${u:-'§'}\"", (v) => `[${v}][${v}][${v}]['${v}']`],
  ["unset n; p ${n=§}", (v) => `[${v}]`],
  ["x=a; p ${x/a/§}", (v) => `[${v}]`],
  ['x=§z; p "${x#§}" "${x/#§/}"', () => "[z][z]"],
  ['x=§; export y=§; declare -a z=(§ [5]=§); p "$x" "$y" "${z[@]}"', (v) => `[${v}]`.repeat(4)],
  ['unset z; declare -a z=§; p "${z[@]}"', (v) => `[${v}]`],
  ['declare -A m=([k§]=1); m[k§]+=2; p "${!m[@]}" ${m[k§]}', (v) => `[k${v}][12]`],
  ['for x in § §; do p "$x"; done', (v) => `[${v}][${v}]`],
  ["case other in §) p no;; esac; case § in §) p yes;; esac", () => "[yes]"],
  ["[[ other == § || other =~ ^§$ ]] || p no; [[ § == § && § =~ ^§$ ]] && p yes", () => "[no][yes]"],
  ["( [[ -v § ]] ) 2>/dev/null; p end", () => "[end]"],
  ["cat <<< §", (v) => `${v}\n`],
  ["cat <<END\n§ \\§\nEND\n:", (v) => `${v} \\${v}\n`],
  ["cat <<'END'\n§\nEND\np §", (v) => `${v}\n[${v}]`],
  ["x=§ printenv x", (v) => `${v}\n`],
  ["p a # §\n:", () => "[a]"],
];

/** Constructs that leave what is inside them as it is. */
const WRAPPERS = [
  "{ ¤; }",
  "( ¤ )",
  "if :; then ¤; fi",
  "for _ in 1; do ¤; done",
  "f() { ¤; }; f",
  "case x in x) ¤;; esac",
  "case x in (x) ¤;; esac",
  "{ ¤; } | cat",
  "cat <( ¤ )",
  'x="$( ¤; echo .)"; printf %s "${x%.}"',
  'x="${u:-$( ¤; echo .)}"; printf %s "${x%.}"',
  ': \')\' "\'" \\" \\( $((1 << 2)) # "\n¤',
];

const inBackquotes = (inner) => `x=\`${inner.replace(/[\\`$]/g, "\\$&")}; echo .\`; printf %s "\${x%.}"`;

const PIECES = [
  ...[
    "*",
    "?",
    "[a-z]*",
    "@(*)",
    "{a,b}",
    "~",
    " ",
    "\t",
    "\n",
    "'",
    '"',
    "\\",
    "`",
    "$",
    "&",
    ";",
    ")",
    "}",
    "]",
    "#",
  ],
  ...["$(touch ran)", "`touch ran`", "; touch ran; ", "a[$(touch ran)]", "($(touch ran))", "$HOME", "\nEND\n", "é"],
];

/** Calls the tag with a template that is made at run time. */
function tag(box, template, value) {
  const raw = template.split("§").map((piece) => piece.replace(/`|\$\{/g, "\\$&"));
  return box.$(Object.assign([...raw], { raw }), ...raw.slice(1).map(() => value));
}

describe("a value of the $ tag", () => {
  test("is not matched against files inside a case inside a substitution", async () => {
    const box = await createSandbox({ files: { kept: "" } });
    const { stderr } = await box.$`echo "$(case x in x) rm ${"*"};; esac)"`;
    expect(stderr).toContain("cannot remove '*'");
    expect(await box.files.list()).toHaveLength(1);
  });

  test("is never split, matched or run, in any construct", async () => {
    const box = await createSandbox({ files: { other: "", file: "" } });
    const values = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(""));
    const wrappers = fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 3 });
    const property = fc.asyncProperty(
      fc.constantFrom(...USES),
      wrappers,
      values,
      async ([use, want], around, value) => {
        const line = around.reduce((inner, wrapper) => wrapper.replace("¤", () => inner), use);
        const { stdout, stderr } = await tag(box, PRELUDE + line, value);
        expect({ stdout, stderr }).toEqual({ stdout: want(value), stderr: "" });
        expect(await box.files.list()).toHaveLength(2);
      },
    );
    await fc.assert(property, { seed: 15, numRuns: 600 });
  });

  test("stays text between backquotes", async () => {
    const box = await createSandbox({ files: { other: "" } });
    for (const value of PIECES) {
      const { stdout } = await tag(box, PRELUDE + inBackquotes("p § \"§\" '§'"), value);
      expect(stdout).toBe(`[${value}]`.repeat(3));
    }
  });

  test("that is an array is several words, and one inside quotes", async () => {
    const box = await createSandbox();
    const { stdout } = await tag(box, `${PRELUDE}IFS=:; p § "§" x§y`, ["a b", "", "*"]);
    expect(stdout).toBe("[a b][][*][a b  *][xa b][][*y]");
  });

  test.each(["echo $((§))", "((§))", "[[ § -eq 1 ]]", "a[§]=1", "a=([§]=1)", "echo ${a[§]}", "echo ${PATH:§}"])(
    "must be a whole number in %s",
    async (line) => {
      const box = await createSandbox();
      expect(await tag(box, line, 1)).toMatchObject({ exitCode: 0, stderr: "" });
      const { exitCode, stderr } = await tag(box, `${line}; echo went on`, "PATH=0");
      expect([exitCode, stderr]).toEqual([2, expect.stringContaining("value 1 of the template is in arithmetic")]);
    },
  );

  test.each(["f() { echo §; }; export -f f", "f() { echo §; }; declare -f f", "cat <<§\nx\n", "§() { :; }"])(
    "is refused in %j",
    async (line) => {
      const { ok, stdout, stderr } = await tag(await createSandbox(), line, "x");
      expect([ok, stdout]).toEqual([false, ""]);
      expect(stderr).toMatch(/template|not a valid identifier/);
    },
  );
});
