import type { Graph } from "./graph.js";
import { needsNativeGit } from "./locate.js";
import type { Ref, Refs } from "./refs.js";
import type { Stores } from "./stores.js";

/** The syntax of gitrevisions(7), which isomorphic-git lacks. */
export class Revisions {
  constructor(
    private readonly refs: Refs,
    private readonly stores: Stores,
    private readonly graph: Graph,
  ) {}

  async resolve(revision: string): Promise<string | undefined> {
    if (revision.startsWith(":/")) {
      const tips = await Promise.all((await this.refs.all()).map((id) => this.peel(id)));
      return this.search(
        tips.flatMap((id) => id ?? []),
        revision.slice(2),
      );
    }
    const [, inner, braced] = /^(.+)\^\{(.*)\}$/.exec(revision) ?? [];
    if (inner && braced !== undefined) {
      const commit = await this.resolve(inner);
      if (braced.startsWith("/")) return commit && this.search([commit], braced.slice(1));
      return ["", "commit", "object", "tag"].includes(braced) ? commit : undefined;
    }
    const [, from, step, digits] = /^(.+)([~^])(\d*)$/.exec(revision) ?? [];
    if (!from) return this.peel(await this.name(revision));

    const count = Number(digits || 1);
    let commit = await this.resolve(from);
    if (step === "^" && count > 0) return commit && (await this.graph.commit(commit)).parents[count - 1];
    for (let n = 0; commit && n < count; n++) commit = (await this.graph.commit(commit)).parents[0];
    return commit;
  }

  async ref(revision: string): Promise<Ref | undefined> {
    const upstream = /^(.*)@\{(?:u|upstream)\}$/i.exec(revision);
    if (upstream) return this.refs.upstream(upstream[1]?.replace(/^@$/, "") || "HEAD");
    return this.refs.find(revision === "@" ? "HEAD" : revision);
  }

  private async name(name: string): Promise<string | undefined> {
    if (/^[0-9a-f]{40}$/i.test(name)) return name.toLowerCase();
    const [, branch = "", selector] = /^(.*)@\{(?!u\}|upstream\})(.*)\}$/i.exec(name) ?? [];
    if (selector !== undefined) return this.fromReflog(branch, selector);
    const abbreviated = /(?:^|.-g)([0-9a-f]{4,40})$/i.exec(name)?.[1];
    return (await this.ref(name))?.id ?? (abbreviated && this.stores.expand(abbreviated.toLowerCase()));
  }

  private async fromReflog(branch: string, selector: string): Promise<string | undefined> {
    if (!/^-?\d{1,8}$/.test(selector)) throw needsNativeGit(`the revision \`${branch}@{${selector}}\``);
    const n = Number(selector);
    if (n < 0) {
      const left = (await this.refs.log("HEAD")).flatMap(
        ({ message }) => /^checkout: moving from (\S+)/.exec(message)?.[1] ?? [],
      );
      const previous = branch === "" ? left[-n - 1] : undefined;
      return previous && this.name(previous);
    }
    const log = await this.refs.log(branch || ((await this.refs.find("HEAD"))?.name ?? "HEAD"));
    return n === 0 ? log[0]?.id : log[n - 1]?.old;
  }

  private async peel(id: string | undefined): Promise<string | undefined> {
    const object = await this.withoutTags(id);
    return object?.type === "commit" ? object.id : undefined;
  }

  /** The object that an ID leads to, through any tags. */
  async withoutTags(id: string | undefined): Promise<{ id: string; type: string } | undefined> {
    const object = id && (await this.stores.find(id));
    if (!object) return undefined;
    if (object.type === "tag") return this.withoutTags(object.content.toString("latin1", 7, 47));
    return { id, type: object.type };
  }

  /** The youngest commit whose message matches. */
  private async search(tips: readonly string[], pattern: string): Promise<string | undefined> {
    if (/[[\\]|\(\?/.test(pattern)) throw needsNativeGit(`the pattern \`${pattern}\``);
    const negated = pattern.startsWith("!-");
    const expression = new RegExp(pattern.replace(/^!-|^!(?=!)/, ""), "s");
    const commits = (await this.graph.range({ include: tips, exclude: [] })).reverse();
    return commits.sort((a, b) => b.time - a.time).find(({ message }) => expression.test(message) !== negated)?.id;
  }
}
