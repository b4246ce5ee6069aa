/** `import()` of a module that is not ours. The command line's bundle leaves this file out: see scripts/build.mjs. */
export function importModule(url: string): Promise<{ default?: unknown }> {
  return import(url);
}
