/** The tool of LLVM's that each command stands for. */
export const COMMANDS: Readonly<Record<string, string>> = {
  cc: "clang",
  gcc: "clang",
  clang: "clang",
  "c++": "clang++",
  "g++": "clang++",
  "clang++": "clang++",
  ar: "ar",
  ranlib: "ranlib",
};
