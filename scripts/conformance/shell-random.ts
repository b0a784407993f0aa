// Seeded random words, expansions and arithmetic, which must give what the machine's own bash 5.2 gives.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import type { Miss, Score, Suite } from "./suite.ts";

const PRELUDE = `mkdir w; cd w; touch a ab b.c 'x y' .h; HOME=/h; shopt -s extglob
e=; s='a b'; t=' a:b  c: '; g='*'; q="'\\"\\\\"; n=3; p=a/b.c.d; w=é😀z; l=(a 'b c' '' '*'); z=(); set -- 1 '2 3' ''
show() { printf '%s' $#; printf '<%s>' "$@"; }
`;

const oneOf = (choices: string): fc.Arbitrary<string> => fc.constantFrom(...choices.split(" "));
const joined = (piece: fc.Arbitrary<string>, maxLength: number): fc.Arbitrary<string> =>
  fc.array(piece, { minLength: 1, maxLength }).map((pieces) => pieces.join(""));
const template = (...pieces: (string | fc.Arbitrary<string>)[]): fc.Arbitrary<string> =>
  fc.tuple(...pieces.map((each) => (typeof each === "string" ? fc.constant(each) : each))).map((all) => all.join(""));
const braced = (...pieces: Parameters<typeof template>): fc.Arbitrary<string> => template("$", "{", ...pieces, "}");

const name = oneOf("e s t g q n p w u 1 2 3 4 l l[1] @ * l[@] l[*] z[@]");
const pattern = joined(oneOf(`a b c . : * ? [a-c] [!a] \\* "*" '?' $g "$g" $e \\/ @(a|b) +(a) !(a) é`), 3);
const number = fc.letrec<{ term: string }>((tie) => ({
  term: fc.oneof(
    { maxDepth: 4 },
    oneOf("0 1 2 7 010 0x1f 2#101 n u e $n l[2] 4294967296 9223372036854775807"),
    template(tie("term"), " ", oneOf("+ - * / % << >> < <= == != & | ^ && || ,"), " ", tie("term")),
    template(oneOf("- + ! ~"), "(", tie("term"), ")"),
    template("(", tie("term"), " ? ", tie("term"), " : ", tie("term"), ")"),
    template("(", oneOf("n u"), oneOf("= += *= ^="), tie("term"), ")"),
  ),
})).term;

const { word } = fc.letrec<{ word: string; expansion: string }>((tie) => ({
  expansion: fc.oneof(
    { maxDepth: 3 },
    oneOf("$e $s $t $g $q $n $u $1 $2 $@ $* $#"),
    braced(name),
    braced("#", name),
    braced(name, oneOf(":- - :+ +"), tie("word")),
    braced(name, oneOf("# ## % %%"), pattern),
    braced(name, oneOf("/ // /# /%"), pattern, "/", oneOf(`X & \\& "&" $s '$s' \\\\ $e`)),
    braced(name, ":", oneOf("0 1 2 (-1) (-2) n"), oneOf(":0 :1 :2 :9")),
    braced(name, oneOf("^ ^^ , @Q")),
    template("$(echo ", tie("word"), ")"),
    template("$((", oneOf("n n+1 12*n"), "))"),
  ),
  word: joined(
    fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(
        ..."a b . : = * ? [ab] \\* \\$ \\\\ \\\" '' \"\" '$s' $'\\t' {a,b} {1..2} ~/".split(" "),
        "\\ ",
        "' '",
      ),
      tie("expansion"),
      template(
        '"',
        joined(fc.oneof(fc.constantFrom("a", " ", "*", "\\$", '\\"', "\\a", ":"), tie("expansion")), 3),
        '"',
      ),
    ),
    3,
  ),
}));

const separators = fc.constantFrom("", "", "IFS=:; ", "IFS=' :'; ", "IFS=; ", "unset IFS; ");
const line = fc.oneof(
  { arbitrary: template(separators, "show ", word), weight: 6 },
  { arbitrary: template(separators, "v=", word, '; show "$v"'), weight: 2 },
  template("echo -n $((", number, ")) $n"),
  template("[[ ", oneOf("$s $p $w $g ab a $e"), " == ", pattern, " ]]; echo -n $?"),
  template(
    separators,
    "read ",
    oneOf("-r --"),
    " a b <<< '",
    joined(fc.constantFrom(..." :a\\b"), 8),
    `'; show "$a" "$b"`,
  ),
);

/** The forms for which bash's results follow no rule of its manual, and ours differ. */
const IRREGULAR = [
  // Two lists in one word.
  /(\$\{?|\[)[@*].*(\$\{?|\[)[@*]/,
  // With IFS changed, a list that is assigned, is in an operand, or is trimmed.
  /^IFS.*(v=|\$\{\w+(\[1\])?:?[-+]).*[{$[][@*]/,
  /^IFS=;.*[{[][@*]\]?[#%]/,
  // An empty array in quotes beside other expansions.
  /".*z\[@\]/,
  // In an operand: a backslash after a name in inner quotes, or braces.
  /\$\{.*".*\$\w\\a/,
  /\$\{[^}]*[-+][^}]*[^$]\{.*\{/,
];

export const hasBash = spawnSync("bash", ["-c", "echo $BASH_VERSION"], { encoding: "utf8" }).stdout?.startsWith("5.2.");

/** The lines of a sample on which the two shells differ. */
export async function differences(run: typeof import("sandglass").run, seed: number, numRuns: number): Promise<Miss[]> {
  const lines = fc.sample(
    line.filter((text) => !IRREGULAR.some((form) => form.test(text))),
    { seed, numRuns },
  );
  const code = PRELUDE + lines.map((each) => `(${each}) 2>/dev/null; echo " $?@@"\n`).join("");
  const cwd = mkdtempSync(join(tmpdir(), "sandglass-"));
  const env = { LANG: "C.UTF-8", PATH: process.env.PATH };
  const real = spawnSync("bash", { input: code, cwd, env, encoding: "utf8" }).stdout.split("@@\n");
  rmSync(cwd, { recursive: true });
  const ours = (await run(["bash"], { stdin: code })).stdout.split("@@\n");
  if (real.length !== lines.length + 1) throw new Error(`bash stopped at: ${lines[real.length - 1]}`);
  return lines.flatMap((id, index) =>
    ours[index] === real[index] ? [] : { id, reason: `got ${ours[index]}, not ${real[index]}` },
  );
}

const SAMPLE = 10_000;

export const shellRandom: Suite = {
  name: "shell-random",
  async score(): Promise<Score> {
    if (!hasBash) return { skipped: "there is no bash 5.2" };
    const misses = await differences((await import("../built-package.ts")).run, 1, SAMPLE);
    return { passed: SAMPLE - misses.length, misses };
  },
};
