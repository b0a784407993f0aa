/** Entries for `network.allow`: every host that a default `npm install` or `pip install` needs. */
export const packageHosts: { readonly npm: readonly string[]; readonly pip: readonly string[] } =
  /* @__PURE__ */ Object.freeze({
    npm: /* @__PURE__ */ Object.freeze(["registry.npmjs.org"]),
    pip: /* @__PURE__ */ Object.freeze(["pypi.org", "files.pythonhosted.org"]),
  });
