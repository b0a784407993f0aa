// The library tells its caller which option to pass. A visitor has no options, and is told of the page's controls.

const INSTALLS_ARE_OFF = /the network is off\. Add it to the network: \{ allow \} option/;
const PACKAGES_ARE_OFF = /For numpy, pandas, matplotlib and more, pass runtimes: .{1,100} to the sandglass command\./;

const REWORDINGS: readonly [RegExp, string][] = [
  [INSTALLS_ARE_OFF, "the network is off. For npm and pip, turn on Package installs under Files"],
  [/is not in this sandbox's network: \{ allow \} option/, "is out of reach: only package registries are allowed"],
  [/, nor is that in its network: \{ allow \} option/, ""],
  [PACKAGES_ARE_OFF, "For numpy, pandas, matplotlib and more, turn on Python packages under Files."],
  [/the packages of pythonPackages\(\)\./, "the Python packages. Try pip install in the Shell."],
  [/come with pythonPackages\(\)/, "come with Python packages, under Files"],
];

export const inOurWords = (output: string): string =>
  REWORDINGS.reduce((text, [pattern, words]) => text.replace(new RegExp(pattern, "g"), words), output);

/** The setting that a failed run lacked, if its output tells. */
export function settingWantedBy(output: string): "installs" | "pythonPackages" | undefined {
  if (PACKAGES_ARE_OFF.test(output)) return "pythonPackages";
  const refusals = output.split("\n").filter((line) => INSTALLS_ARE_OFF.test(line));
  return refusals.some((line) => /^(npm|pip)\b/.test(line)) ? "installs" : undefined;
}
