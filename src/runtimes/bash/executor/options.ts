/** The options of `set -o`, with their letters. */
export const SET_OPTIONS: ReadonlyMap<string, string> = new Map(
  (
    "allexport:a braceexpand:B emacs errexit:e errtrace:E functrace:T hashall:h histexpand:H history ignoreeof " +
    "interactive-comments keyword:k monitor:m noclobber:C noexec:n noglob:f nolog notify:b nounset:u onecmd:t " +
    "physical:P pipefail posix privileged:p verbose:v vi xtrace:x"
  )
    .split(" ")
    .map((entry): [string, string] => [entry.split(":")[0] as string, entry.split(":")[1] ?? ""]),
);

export const SHOPT_OPTIONS: readonly string[] = (
  "autocd cdspell checkhash checkjobs checkwinsize cmdhist complete_fullquote direxpand dirspell dotglob execfail " +
  "expand_aliases extdebug extglob extquote failglob force_fignore globasciiranges globskipdots globstar histappend " +
  "histreedit histverify hostcomplete huponexit inherit_errexit interactive_comments lastpipe lithist " +
  "localvar_inherit login_shell nocaseglob nocasematch nullglob patsub_replacement progcomp promptvars " +
  "shift_verbose sourcepath xpg_echo"
).split(" ");

export const DEFAULT_OPTIONS: readonly string[] = (
  "braceexpand hashall interactive-comments checkwinsize cmdhist complete_fullquote extquote force_fignore " +
  "globasciiranges globskipdots hostcomplete interactive_comments patsub_replacement progcomp promptvars sourcepath"
).split(" ");

/** These keep their default, and changing one is an error. */
export const FIXED_OPTIONS: ReadonlySet<string> = new Set(
  (
    "autocd cdspell extdebug extquote globskipdots histexpand interactive-comments interactive_comments keyword " +
    "localvar_inherit login_shell onecmd vi"
  ).split(" "),
);

/** The value of `$-`. */
export function optionLetters(options: ReadonlySet<string>): string {
  const letters = [...SET_OPTIONS].map(([name, letter]) => (options.has(name) ? letter : "")).join("");
  return (
    [..."abefhikmnptuvxBCEHPT"].filter((letter) => letters.includes(letter) || options.has(`-${letter}`)).join("") +
    (options.has("-c") ? "c" : options.has("-s") ? "s" : "")
  );
}
