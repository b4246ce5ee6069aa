import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { bin, projectRoot, Sandbox } from "../support/sandbox.js";

const COMMITS_AND_DATES = /\b[0-9a-f]{7}\b|\d{4}-\d\d-\d\d/g;

/** A page of the docs whose commands a test runs from the page's own text, and that knows which it has not run. */
export class Page {
  readonly text: string;
  /** A folder on the commands' `PATH`. */
  readonly programs = new Sandbox();
  private readonly blocks: { language: string; body: string }[];
  private readonly waiting: Set<string>;

  /** The paths start at `docs/`. Several pages are read as one. */
  constructor(...paths: string[]) {
    this.text = paths.map((path) => readFileSync(join(projectRoot, "docs", path), "utf8")).join("\n");
    this.blocks = [...this.text.matchAll(/^```(\w+)\n(.*?)^```/gms)].map(([, language, body]) => ({ language, body }));
    const scripts = this.blocks.filter(({ language }) => language === "sh" || language === "console");
    const inline = [...this.text.matchAll(/`(intrinsic-ledger [^`]+)`/g)].map(([, command]) => command);
    this.waiting = new Set([...scripts.map(({ body }) => body), ...inline]);
    symlinkSync(bin, this.programs.path("intrinsic-ledger"));
  }

  /** The one fenced block that holds these words. */
  block(words: string) {
    const found = this.blocks.filter(({ body }) => body.includes(words));
    expect(found, `the blocks with "${words}"`).toHaveLength(1);
    return found[0];
  }

  /**
   * Runs a block. Each command must print the lines shown under it, apart from what `varies`, and must succeed unless
   * they tell of an error or a conflict.
   */
  runBlock(repo: Sandbox, words: string, varies = COMMITS_AND_DATES) {
    const masked = (text: string) => text.replace(varies, "…");
    const { language, body } = this.block(words);
    this.waiting.delete(body);
    const steps = body.split(language === "sh" ? "\n" : /^\$ /m).filter(Boolean);
    const outputs = steps.map((step) => {
      const [command, ...shown] = step.trimEnd().split("\n");
      const { status, output } = this.shell(repo, command);
      expect(status, `${command}\n${output}`).toBe(/conflict|^error\[/im.test(shown.join("\n")) ? 1 : 0);
      for (const line of shown) expect(masked(output)).toContain(masked(line));
      return output;
    });
    return outputs.join("");
  }

  /** Runs a command that stands in the prose or in a table. */
  runInline(repo: Sandbox, args: string, expected = 0) {
    const command = `intrinsic-ledger ${args}`;
    expect(this.text).toContain(`\`${command}\``);
    this.waiting.delete(command);
    const { status, output } = this.shell(repo, command);
    expect(status, `${command}\n${output}`).toBe(expected);
    return output;
  }

  shell(repo: Sandbox, command: string) {
    return repo.run("sh", ["-c", command], { PATH: this.programs.root + delimiter + process.env.PATH });
  }

  notRun = () => [...this.waiting];
}

export function cloneOf(origin: Sandbox, ...flags: string[]) {
  const clone = new Sandbox();
  clone.git("clone", "--quiet", ...flags, `file://${origin.root}`, ".");
  return clone;
}
