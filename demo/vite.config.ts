import { defineConfig } from "vite";
import { builtAliases } from "../scripts/built-aliases.ts";

export default defineConfig({ base: "./", resolve: { alias: builtAliases("browser") } });
