import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { projectRoot, Sandbox } from "../support/sandbox.js";

export const action = parse(readFileSync(join(projectRoot, "action.yml"), "utf8"));

export interface Job {
  event: { name: string; ref: string; baseRef?: string; sha?: string; payload: object };
  inputs?: Record<string, string>;
  /** The action's own folder. */
  home?: string;
}

/** Runs the action's scripts as GitHub's runner does. A step that `uses` another action is listed, and only a checkout is imitated. */
export function runAction(workspace: Sandbox, { event, inputs, home = projectRoot }: Job) {
  const payload = { repository: { default_branch: "main" }, ref: event.ref, ...event.payload };
  const sha = event.sha ?? workspace.run("git", ["rev-parse", "HEAD"]).stdout.trim();
  const files = new Sandbox().write({ "event.json": JSON.stringify(payload), summary: "" });
  const context = {
    github: { event: payload, token: "unused" },
    inputs: {} as Record<string, string>,
    steps: {} as Record<string, object>,
  };
  const lookUp = (path: string) => path.split(".").reduce((value, key) => Object(value)[key], context) ?? "";
  const expand = (text = "") => text.replace(/\$\{\{ (\S+) \}\}/g, (_, path) => String(lookUp(path)));
  for (const name in action.inputs) context.inputs[name] = inputs?.[name] ?? expand(action.inputs[name].default);

  const result = { status: 0 as number | null, output: "", used: [] as string[] };
  for (const step of action.runs.steps) {
    if (step.uses) {
      const [, path = "", unless] = /^\$\{\{ (\S+) != '(\w+)' \}\}$/.exec(step.if) ?? [];
      if (String(lookUp(path)) === unless) continue;
      result.used.push(step.uses);
      if (!step.uses.startsWith("actions/checkout") || !event.sha) continue;
      workspace.git("fetch", "--quiet", "origin", sha);
      workspace.git("checkout", "--quiet", "--force", "--detach", sha);
      continue;
    }
    files.write({ "step.sh": step.run, output: "" });
    const folder = new Sandbox(workspace.path(expand(step["working-directory"])));
    const { status, output } = folder.run("bash", ["--noprofile", "--norc", "-eo", "pipefail", files.path("step.sh")], {
      GITHUB_ACTIONS: "true",
      GITHUB_ACTION_PATH: home,
      GITHUB_WORKSPACE: workspace.root,
      GITHUB_EVENT_NAME: event.name,
      GITHUB_EVENT_PATH: files.path("event.json"),
      GITHUB_REF: event.ref,
      GITHUB_SHA: sha,
      GITHUB_BASE_REF: event.baseRef ?? "",
      GITHUB_OUTPUT: files.path("output"),
      GITHUB_STEP_SUMMARY: files.path("summary"),
      ...Object.fromEntries(Object.entries<string>(step.env ?? {}).map(([name, value]) => [name, expand(value)])),
    });
    const outputs = files.read("output").split("\n");
    context.steps[step.id] = { outputs: Object.fromEntries(outputs.map((line) => line.split("="))) };
    Object.assign(result, { status, output: result.output + output });
    if (status !== 0) break;
  }
  return { ...result, summary: files.read("summary") };
}

/** What `actions/checkout` leaves by default: one commit, and no other branch or tag. */
export function shallowCheckout(origin: Sandbox, ref: string) {
  const workspace = Sandbox.repository();
  workspace.git("remote", "add", "origin", `file://${origin.root}`);
  workspace.git("fetch", "--quiet", "--no-tags", "--depth=1", "origin", ref);
  workspace.git("checkout", "--quiet", "--detach", "FETCH_HEAD");
  return workspace;
}
