// An asset of its own, since only an ES module that imports a CommonJS file needs it.

export { parse as default } from "cjs-module-lexer";
