import { AsyncLocalStorage } from "node:async_hooks";
import { randomBytes } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { onExit } from "signal-exit";
import { CannotCheck, errorCode } from "./errors.js";
import { removeIfEmpty } from "./files.js";
import { digest } from "./hash.js";
import { stateDirectory } from "./state.js";

export const TEMPORARY_SUFFIX = ".intrinsic-ledger-tmp";

const PATIENCE_MS = 120_000;
/** We cannot ask whether a process on another host is alive, so its claim lapses. */
const FOREIGN_CLAIM_MS = 600_000;

export interface Lock {
  /** Names files that are about to be made, so that the next run removes them if this one is killed. */
  noteTemporaries(paths: readonly string[]): void;
}

const held = new AsyncLocalStorage<ReadonlyMap<string, Lock>>();

/**
 * Runs `work` while no other run writes in this work tree. Put the reading and the planning inside it too, or one run
 * can undo another's change. It may be nested.
 */
export async function withLock<T>(root: string, work: (lock: Lock) => Promise<T>): Promise<T> {
  const directory = stateDirectory(root);
  const outer = held.getStore()?.get(directory);
  if (outer) return work(outer);

  const claim = await acquire(directory);
  const forget = onExit(() => void release(claim));
  const lock: Lock = { noteTemporaries: (paths) => appendFileSync(claim, paths.map((path) => `${path}\0`).join("")) };
  try {
    return await held.run(new Map(held.getStore()).set(directory, lock), () => work(lock));
  } finally {
    release(claim);
    forget();
    removeIfEmpty(directory);
  }
}

/**
 * Each run makes a claim of its own, and holds the lock if it then sees no other. Unlike one shared lock file, this
 * has no race when two runs clear away a dead run's claim.
 */
async function acquire(directory: string): Promise<string> {
  const host = digest(hostname());
  const own = `lock-${host}-${process.pid}-${randomBytes(4).toString("hex")}`;
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    mkdirSync(directory, { recursive: true });
    try {
      writeFileSync(join(directory, own), "");
    } catch (error) {
      // The last holder has just removed the empty folder.
      if (errorCode(error) === "ENOENT" && Date.now() < deadline) continue;
      throw error;
    }
    const others = readdirSync(directory).filter((name) => name.startsWith("lock-") && name !== own);
    const rival = others.find((name) => isAlive(directory, name, host));
    if (!rival) {
      for (const name of others) release(join(directory, name));
      return join(directory, own);
    }
    rmSync(join(directory, own));
    if (Date.now() > deadline) {
      throw new CannotCheck({
        message: "another run of intrinsic-ledger is writing in this work tree",
        help: `wait for it to end; if there is none, delete ${join(directory, rival)}`,
      });
    }
    await sleep(20 + Math.random() * 80);
  }
}

function isAlive(directory: string, name: string, ownHost: string): boolean {
  const [, host, pid] = name.split("-");
  if (host !== ownHost) {
    const madeAt = statSync(join(directory, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return Date.now() - madeAt < FOREIGN_CLAIM_MS;
  }
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errorCode(error) === "EPERM";
  }
}

function release(claim: string): void {
  try {
    for (const path of readFileSync(claim, "utf8").split("\0")) {
      if (path.endsWith(TEMPORARY_SUFFIX)) rmSync(path, { force: true });
    }
  } catch (error) {
    if (!errorCode(error)) throw error;
  }
  rmSync(claim, { force: true });
}
