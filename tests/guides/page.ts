import { readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "vitest";
import { bin, projectRoot, Sandbox } from "../support/sandbox.js";

/** A page of the docs whose commands a test runs from the page's own text, and that knows which it has not run. */
export class Page {
  readonly text: string;
  /** A folder on the commands' `PATH`. */
  readonly programs = new Sandbox();
  private readonly blocks: { language: string; body: string }[];
  private readonly waiting: Set<string>;

  constructor(name: string) {
    this.text = readFileSync(join(projectRoot, "docs", name), "utf8");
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

  /** Runs a block. Each command must print the lines shown under it, and succeed unless they tell of a conflict. */
  runBlock(repo: Sandbox, words: string) {
    const { language, body } = this.block(words);
    this.waiting.delete(body);
    const steps = body.split(language === "sh" ? "\n" : /^\$ /m).filter(Boolean);
    const outputs = steps.map((step) => {
      const [command, ...shown] = step.trimEnd().split("\n");
      const { status, output } = this.shell(repo, command);
      expect(status, `${command}\n${output}`).toBe(/conflict/i.test(shown.join()) ? 1 : 0);
      for (const line of shown) expect(output).toContain(line);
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
