// biome-ignore-all lint/style/noRestrictedImports: the element's widgets, which use only the public API themselves.
export * from "../src/integrations/element/shared/colors.ts";
export * from "../src/integrations/element/shared/describe.ts";
export * from "../src/integrations/element/shared/dom.ts";
export * from "../src/integrations/element/shared/editor.ts";
export * from "../src/integrations/element/shared/error-places.ts";
export * from "../src/integrations/element/shared/language.ts";
export * from "../src/integrations/element/shared/running.ts";
export * from "../src/integrations/element/shared/saved.ts";
