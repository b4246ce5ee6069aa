// Usage: cli-host.cjs BIN REQUESTS REPLIES
// Runs the bundled command line once for each request. Each run evaluates the bundle anew, and so shares no state with
// the one before, but Node has started and V8 has compiled the code. A run ends when Node would have exited.
const { openSync, readFileSync, readSync, writeSync } = require("node:fs");
const { dirname, join } = require("node:path");

const [bin, requestsPath, repliesPath] = process.argv.slice(2);
const [requests, replies] = [openSync(requestsPath, "r"), openSync(repliesPath, "w")];

function runNext() {
  // The tests' process has ended.
  if (readSync(requests, Buffer.alloc(1)) === 0) return;
  const { args, cwd, env } = JSON.parse(readFileSync(join(dirname(requestsPath), "request.json"), "utf8"));
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [process.execPath, bin, ...args];
  process.exitCode = 0;
  process.once("beforeExit", reply);
  delete require.cache[bin];
  setImmediate(() => require(bin));
}

function reply() {
  for (const event of ["SIGXFSZ", "uncaughtException"]) process.removeAllListeners(event);
  for (const stream of [process.stdout, process.stderr]) stream.removeAllListeners("error");
  // A module lists each one that it has loaded.
  module.children.length = 0;
  writeSync(replies, Buffer.of(process.exitCode));
  runNext();
}

runNext();
