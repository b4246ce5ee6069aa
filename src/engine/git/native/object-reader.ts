import type { Socket } from "node:net";
import { CannotCheck } from "../../../core/errors.js";
import type { Child } from "../../../core/spawn.js";
import { MAX_TEXT_BYTES } from "../../../core/text.js";
import type { GitObject } from "../objects.js";
import { type GitOptions, gitFailed, startGit } from "../run.js";

interface Request {
  resolve(object: GitObject | undefined): void;
  reject(error: unknown): void;
}

const ARGS = ["cat-file", "--batch"];
const IDLE_MS = 100;

/**
 * Reads objects through one `git cat-file`, in the order asked. The process starts on first use and ends when it has
 * been idle a moment, so a caller has nothing to close, and it never keeps Node alive.
 */
export class ObjectReader {
  private child: Child | undefined;
  private idle: NodeJS.Timeout | undefined;
  private readonly waiting: Request[] = [];
  private header = "";
  private body: { object: GitObject; filled: number } | undefined;

  constructor(private readonly options: GitOptions) {}

  /** `undefined` if Git has no such object. The name must hold no line break. */
  readonly read = (name: string): Promise<GitObject | undefined> =>
    new Promise((resolve, reject) => {
      this.child ??= this.start();
      if (this.waiting.push({ resolve, reject }) === 1) this.keepAlive(this.child, true);
      const { stdin } = this.child;
      // Questions that are asked at once go in one write.
      stdin.cork();
      stdin.write(`${name}\n`);
      process.nextTick(() => stdin.uncork());
    });

  private start(): Child {
    const child = startGit(ARGS, this.options);
    let stderr = "";
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    child.stdout.on("data", (chunk) => this.receive(child, chunk));
    child.on("error", (error) => this.fail(child, error));
    child.on("close", () => this.fail(child, gitFailed(ARGS, stderr)));
    return child;
  }

  private receive(child: Child, chunk: Buffer): void {
    for (let at = 0; at < chunk.length && child === this.child; ) {
      at = this.body ? this.receiveBody(this.body, chunk, at) : this.receiveHeader(child, chunk, at);
    }
    if (child === this.child && this.waiting.length === 0) this.keepAlive(child, false);
  }

  private receiveHeader(child: Child, chunk: Buffer, at: number): number {
    const end = chunk.indexOf(10, at);
    this.header += chunk.toString("latin1", at, end === -1 ? chunk.length : end);
    if (end === -1) return chunk.length;
    const [, id = "", type = "", size] = /^([0-9a-f]+) (\w+) (\d+)$/.exec(this.header) ?? [];
    this.header = "";
    if (size === undefined) this.waiting.shift()?.resolve(undefined);
    else if (Number(size) > MAX_TEXT_BYTES) this.fail(child, objectTooLarge(id));
    else this.body = { object: { id, type, content: Buffer.allocUnsafe(Number(size)) }, filled: 0 };
    return end + 1;
  }

  private receiveBody(body: { object: GitObject; filled: number }, chunk: Buffer, at: number): number {
    const copied = chunk.copy(body.object.content, body.filled, at);
    body.filled += copied;
    // A line break follows the content, and may come in the next chunk.
    if (at + copied === chunk.length) return chunk.length;
    this.body = undefined;
    this.waiting.shift()?.resolve(body.object);
    return at + copied + 1;
  }

  private keepAlive(child: Child, busy: boolean): void {
    for (const handle of [child, ...(child.stdio as unknown as Socket[])]) busy ? handle.ref() : handle.unref();
    clearTimeout(this.idle);
    if (busy) return;
    this.idle = setTimeout(() => {
      if (this.child === child) this.child = undefined;
      child.stdin.end();
    }, IDLE_MS).unref();
  }

  private fail(child: Child, error: unknown): void {
    if (child !== this.child) return;
    child.kill();
    this.child = undefined;
    this.header = "";
    this.body = undefined;
    for (const request of this.waiting.splice(0)) request.reject(error);
  }
}

function objectTooLarge(id: string): CannotCheck {
  return new CannotCheck({
    message: `object ${id} is larger than the limit of ${MAX_TEXT_BYTES / 2 ** 20} MiB`,
    help: `check that the right file was committed; to find it, run: git log --raw --find-object=${id}`,
  });
}
