// A rule about the catalog, for a policy's rule_modules. docs/reference/library.md explains it.
export default [
  {
    id: "team/no-legacy-targets",
    severity: "error",
    summary: "An entry claims sm_50.",
    why: "We no longer test on those GPUs.",
    fix: "Start its targets at sm_70.",
    checkCatalog: ({ entries }) =>
      entries
        .filter((entry) => entry.support.some(({ target }) => target === "sm_50"))
        .map(({ id, source }) => ({
          catalog_id: id,
          path: source.path,
          line: source.line(),
          message: `${id} claims sm_50`,
          help: "start its targets at sm_70",
        })),
  },
];
