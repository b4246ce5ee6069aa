// Preloaded into the command line, which then kills itself just before its KILL_AT-th change to a file or the index.
const childProcess = require("node:child_process");
const fs = require("node:fs");

let changes = 0;
function watch(module, name, isChange) {
  const original = module[name];
  module[name] = (...args) => {
    if (isChange(...args) && ++changes === Number(process.env.KILL_AT)) process.kill(process.pid, "SIGKILL");
    return original(...args);
  };
}
watch(fs, "renameSync", () => true);
watch(childProcess, "spawn", (_, args) => args.includes("update-index"));
require("node:module").syncBuiltinESMExports();
