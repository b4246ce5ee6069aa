import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sideOf } from "../../../src/engine/git/conflicts.js";
import { auditHistory, check, checkIntrinsics, checkStaged, generate, scan } from "../../../src/index.js";
import { install } from "../../support/hooks.js";
import { found } from "../../support/owned.js";
import { POLICY } from "../../support/paths.js";
import { Sandbox } from "../../support/sandbox.js";
import { enumOf, Team } from "../../support/team.js";

const [SPEC, NAMES, COUNT] = ["spec/ops.txt", "gen/names.inc", "docs/count.md"];

const NAMES_SCRIPT = `{ echo '// Generated from ${SPEC}. DO NOT EDIT.'; sed 's/.*/"&",/' ${SPEC}; } > ${NAMES}\n`;
const entry = (name: string, inputs: string, outputs: string, rest = `generate = ["sh", "tools/${name}.sh"]`) =>
  `[[generator]]\nname = "${name}"\ninputs = ["${inputs}", "tools/${name}.sh"]\noutputs = ["${outputs}"]\n${rest}\n`;

/** Two generators, of which the first that is listed reads the other's output. Each notes its runs. */
function chained(script = NAMES_SCRIPT, rest?: string) {
  const team = new Team(Sandbox.repository().root);
  const log = (name: string) => `echo ${name} >> '${team.path(".git/runs")}'\n`;
  team.write({
    [SPEC]: "add\nsub\n",
    "tools/names.sh": log("names") + script,
    "tools/count.sh": `${log("count")}grep -c '"' ${NAMES} > ${COUNT}\n`,
    [NAMES]: `// Generated from ${SPEC}. DO NOT EDIT.\n"add",\n"sub",\n`,
    [COUNT]: "2\n",
    [POLICY]: `schema = 1\n${entry("count", NAMES, COUNT)}${entry("names", "spec/*.txt", "gen", rest)}`,
    ".git/runs": "",
  });
  team.force();
  const runs = () => team.read(".git/runs").split("\n").filter(Boolean);
  const staged = async (files) => {
    team.write(files).git("add", "--all");
    return checkStaged({ repoRoot: team.root });
  };
  return { team, runs, staged, at: { repoRoot: team.root } };
}

describe("a list of generators, with no catalog and no ledger", () => {
  test("blocks a hand edit and a forgotten regeneration, and runs only the generator that is touched", async () => {
    const { staged, runs } = chained();
    expect(found(await staged({ "notes.txt": "a" }))).toEqual([]);
    expect(found(await staged({ [COUNT]: "9\n" }))).toEqual([`generated/hand-edit ${COUNT}`]);
    expect(new Set(runs())).toEqual(new Set(["count"]));
    expect(found(await staged({ [COUNT]: "2\n", [SPEC]: "add\n" }))).toEqual([`generated/stale ${NAMES}`]);
  });

  test("has nothing to audit, and says what to run in its place", async () => {
    const { outcome, findings } = await auditHistory(chained().at);
    expect([outcome, findings[0].help]).toEqual(["unverified", expect.stringContaining("intrinsic-ledger check")]);
  });

  test("is regenerated in order, and a commit and its push repeat no run, while the main job always runs them", async () => {
    const { team, runs, at } = chained();
    install(team.served()).write({ [SPEC]: "add\nsub\nmul\n", ".git/runs": "" });
    expect(await generate(at)).toMatchObject({ outcome: "pass", written: [COUNT, NAMES] });
    expect(team.refusalsOfCommit()).toEqual([]);
    team.git("push", "origin", "main");
    expect([team.read(COUNT), runs()]).toEqual(["3\n", ["names", "count"]]);
    expect([(await checkIntrinsics(at)).outcome, runs().length]).toEqual(["pass", 4]);
  });

  test("is regenerated at a commit from the staged inputs alone", () => {
    const { team } = chained();
    install(team)
      .write({ [SPEC]: "add\n" })
      .git("add", SPEC);
    team.write({ [SPEC]: "add\nunstaged\n" });
    expect(team.run("git", ["commit", "--message", "One"], { INTRINSIC_LEDGER_REGENERATE: "1" }).status).toBe(0);
    expect([team.git("show", `HEAD:${COUNT}`), team.read(SPEC)]).toEqual(["1", "add\nunstaged\n"]);
  });

  test("finds on the published branch what got past the hooks", async () => {
    const { team, at } = chained();
    team.force({ [SPEC]: "add\n" });
    team.force({ "notes.txt": "a" });
    expect(found(await check(at))).toEqual([`generated/stale ${NAMES}`]);
  });

  test.each([0, 1])("finds there an edit that came with a change to an input, %i commits ago", async (later) => {
    const { team, at } = chained();
    team.force({ [SPEC]: "add\nmul\n", [NAMES]: team.read(NAMES).replace("sub", "mine") });
    if (later) team.force({ "notes.txt": "a" });
    expect(found(await check(at))).toEqual([`generated/hand-edit ${NAMES}`]);
  });

  test("saves a hand edit where it outlasts a linked work tree", async () => {
    const { team } = chained();
    team.git("worktree", "add", "linked");
    team.write({ [`linked/${COUNT}`]: "mine\n" });
    await generate({ repoRoot: team.path("linked") });
    team.git("worktree", "remove", "linked");
    const [saved] = readdirSync(team.path(".git/intrinsic-ledger/saved"));
    expect(team.read(`.git/intrinsic-ledger/saved/${saved}/${COUNT}`)).toBe("mine\n");
  });

  test("in place is left to Git's own merge, as the hooks' status says", () => {
    const team = install(chained().team);
    expect(team.git("check-attr", "merge", NAMES)).toContain("unspecified");
    expect(team.json("hooks", "status").hooks.at(-1).detail).toContain("except those that are written in place");
  });

  test("refuses a hand edit on a server, which runs nothing", () => {
    const { team, runs } = chained();
    team
      .served()
      .write({ ".git/runs": "" })
      .force({ [COUNT]: "9\n" });
    expect([team.refusalsOfPush(), runs()]).toEqual([["generated/hand-edit"], []]);
  });

  test("runs again when its command changes", async () => {
    const { team, staged } = chained();
    const other = team.read(POLICY).replace('"sh", "tools/count.sh"]', `"sh", "-c", "echo 7 > ${COUNT}"]`);
    expect(found(await staged({ [POLICY]: other }))).toEqual([`generated/stale ${COUNT}`]);
  });

  test("with no command, blocks a hand edit, and lets the outputs follow their inputs", async () => {
    const { team, staged } = chained(NAMES_SCRIPT, "");
    expect(found(await staged({ [NAMES]: '"add",\n"SUB",\n' }))).toEqual([`generated/hand-edit ${NAMES}`]);
    team.git("reset", "--hard");
    expect(await staged({ [SPEC]: "add\nSUB\n" })).toMatchObject({
      outcome: "pass",
      notes: [expect.stringContaining("no command")],
    });
    team.force();
    expect(found(await staged({ [NAMES]: '"add",\n"SUB",\n' }))).toEqual([]);
  });

  test("with no command, refuses a hand edit that is pushed behind a real change, and says that nothing ran", async () => {
    const { team, at } = chained(NAMES_SCRIPT, "");
    team.served().force({ [SPEC]: "add\nmul\n", [NAMES]: '"add",\n"mul",\n' });
    team.force({ [NAMES]: '"add",\n"MUL",\n' });
    expect([found(await check(at)), team.refusalsOfPush()]).toEqual([
      [`generated/hand-edit ${NAMES}`],
      ["generated/hand-edit"],
    ]);
    expect(await generate(at)).toMatchObject({
      gates: [{ summary: "2 outputs, none written" }],
      notes: ["the policy gives names no command"],
    });
  });

  test("calls an output stale that the branch regenerated before its inputs changed again", async () => {
    const { team, at } = chained();
    await generate({ repoRoot: team.served().write({ [SPEC]: "add\nmul\n" }).root });
    team.force();
    team.force({ [SPEC]: "add\ndiv\n" });
    expect(found(await check(at))).toEqual([`generated/stale ${NAMES}`]);
  });
});

describe("an output whose marker's removal is published", () => {
  function unmarked(path = NAMES) {
    const made = chained(NAMES_SCRIPT, 'generate = ["sh", "tools/names.sh"]\nmarker = "DO NOT EDIT"');
    made.team.force({ [SPEC]: "add\nsub", "gen/old.inc": "// DO NOT EDIT.\n", "gen/README": "Mine.\n" });
    made.team.force({ [path]: made.team.read(path).replace("DO NOT EDIT", "Edit") });
    return made;
  }
  const edited = (team: Team, path: string) => ({ [path]: `${team.read(path)}// Mine.\n` });

  test("is still guarded by each hook, until it is generated again", async () => {
    const { team, at } = unmarked();
    expect(install(team.served()).refusalsOfCommit(edited(team, NAMES))).toEqual(["generated/hand-edit"]);
    team.force();
    expect(team.run("git", ["push", "origin", "main"]).stdout).toContain("generated/hand-edit");
    expect(team.refusalsOfPush()).toEqual(["generated/hand-edit"]);
    await generate(at);
    expect(team.refusalsOfCommit()).toEqual([]);
  });

  test("may be edited if the generator does not write it, like a file that never had the marker", async () => {
    const { team, staged, runs } = unmarked("gen/old.inc");
    expect([found(await staged(edited(team, "gen/README"))), runs()]).toEqual([[], []]);
    expect(found(await staged(edited(team, "gen/old.inc")))).toEqual([]);
  });
});

describe("a run", () => {
  test.each([
    ["fails", `echo half > ${NAMES}; echo the last line >&2; exit 3`, "exited with status 3"],
    ["is killed", `echo half > ${NAMES}; echo the last line >&2; kill -9 $$`, "died of SIGKILL"],
    ["hangs", `echo half > ${NAMES}; echo the last line >&2; sleep 600`, "did not finish in time"],
  ])("that %s changes nothing, and its last lines are shown", async (_, script, how) => {
    const { team, at } = chained(script, 'generate = ["sh", "tools/names.sh"]\ntimeout = 3');
    expect(await generate(at)).toMatchObject({
      outcome: "unverified",
      findings: [{ message: expect.stringContaining(how), excerpt: ["the last line"] }],
    });
    expect(team.git("status", "--porcelain")).toBe("");
  });

  test("that gives another output each time is blamed on nobody", async () => {
    const { staged } = chained(`${NAMES_SCRIPT}date +%s >> ${NAMES}\n`);
    for (const change of [{ [NAMES]: '"add",\n"sub",\n1\n' }, { [SPEC]: "add\nsub\n\n" }])
      expect((await staged(change)).findings).toMatchObject([
        { rule: "check/unverified", path: NAMES, message: expect.stringContaining("differs between two runs") },
      ]);
  });

  test("never takes code from the index that the work tree does not have", async () => {
    const { team, runs, at } = chained();
    const script = team.read("tools/names.sh");
    team.write({ "tools/names.sh": `${script}# theirs\n` }).git("add", "--all");
    team.write({ "tools/names.sh": script });
    expect([found(await checkStaged(at)), runs()]).toEqual([["check/unverified tools/names.sh"], []]);
  });

  test("rebuilds what make would take for up to date, and keeps a script executable", async () => {
    const { team, at } = chained(
      `#!/bin/sh\n[ ${SPEC} -nt ${NAMES} ] || exit 0\n${NAMES_SCRIPT}`,
      'generate = ["sh", "-c", "./tools/names.sh"]',
    );
    chmodSync(team.path("tools/names.sh"), 0o755);
    team.write({ [NAMES]: '"a",\n"b",\n' });
    expect(found(await check(at))).toEqual([`generated/hand-edit ${NAMES}`]);
  });

  test("removes an output that it writes no more, and keeps a file that people write beside it", async () => {
    const { team, at } = chained();
    team.force({ "gen/old.inc": "// Generated from a spec. DO NOT EDIT.\n", "gen/README": "Mine.\n" });
    expect(await generate(at)).toMatchObject({ removed: ["gen/old.inc"], notes: ["removed gen/old.inc"] });
    expect(team.exists("gen/README")).toBe(true);
  });

  test.each(["", ', "{root}"'])("with a marker guards the files that it names, and deletes none%s", async (root) => {
    const team = new Team(Sandbox.repository().root);
    const rest = `marker = "@generated"\ngenerate = ["sh", "tools/copy.sh"${root}]`;
    team.force({
      [SPEC]: "1\n",
      "out.json": "1\n",
      "mine.md": "Mine.\n",
      "tools/copy.sh": `[ -z "$1" ] || cd "$1"; cp ${SPEC} out.json\n`,
      [POLICY]: `schema = 1\n${entry("copy", SPEC, 'out.json", "mine.md', rest)}`,
    });
    const at = { repoRoot: team.root };
    team.write({ "out.json": "9\n" });
    expect(found(await check(at))).toEqual(["generated/hand-edit out.json"]);
    team.write({ [SPEC]: "2\n" });
    expect(await generate(at)).toMatchObject({ written: ["out.json"], removed: [] });
    expect([team.read("out.json"), team.read("mine.md")]).toEqual(["2\n", "Mine.\n"]);
  });

  test.each(["", "exit 1"])(
    "that misses {root} and overwrites an edit is refused, and loses nothing %s",
    async (end) => {
      const { team, at } = chained(NAMES_SCRIPT + end, 'generate = ["sh", "tools/names.sh", "{root}"]');
      team.force({ [NAMES]: '"mine",\n"too",\n' });
      expect((await checkIntrinsics(at)).findings).toContainEqual(
        expect.objectContaining({
          rule: "check/unverified",
          message: expect.stringContaining("the work tree changed"),
        }),
      );
      const [saved] = readdirSync(team.path(".git/intrinsic-ledger/saved"));
      expect(team.read(`.git/intrinsic-ledger/saved/${saved}/${NAMES}`)).toBe('"mine",\n"too",\n');
    },
  );

  test("that writes nothing at all vouches for no output, and deletes none", async () => {
    const { team, staged, at } = chained();
    const edited = `${team.read(NAMES)}// Mine.\n`;
    const refusal = { rule: "check/unverified", message: expect.stringContaining("wrote no output") };
    expect((await staged({ "tools/names.sh": "true\n", [NAMES]: edited })).findings).toMatchObject([refusal]);
    expect([(await generate(at)).outcome, team.read(NAMES)]).toEqual(["unverified", edited]);
  });

  test("that writes only what differs still loses an output that it writes no more", async () => {
    const { team, at } = chained(`[ -f ${NAMES} ] && exit 0\n${NAMES_SCRIPT}`);
    team.force({ "gen/old.inc": "// Generated from a spec. DO NOT EDIT.\n" });
    expect(await generate(at)).toMatchObject({ removed: ["gen/old.inc"] });
  });

  test("does not vouch for an edit by skipping the file, and lets that edit be undone", async () => {
    const { team, staged } = chained(`[ -f ${NAMES} ] && exit 0\n${NAMES_SCRIPT}`);
    const right = team.read(NAMES);
    expect(found(await staged({ [NAMES]: right.replace("sub", "SUB") }))).toEqual([`generated/hand-edit ${NAMES}`]);
    team.force();
    expect(found(await staged({ [NAMES]: right }))).toEqual([]);
  });

  test("below {root} keeps a file that people write beside its outputs", async () => {
    const { team, at } = chained(`cd "$1"\n${NAMES_SCRIPT}`, 'generate = ["sh", "tools/names.sh", "{root}"]');
    team.force({ "gen/old.inc": "// Generated from a spec. DO NOT EDIT.\n", "gen/README": "Mine.\n" });
    expect(await generate(at)).toMatchObject({ removed: ["gen/old.inc"] });
  });

  test("that read the work tree in place of {root} is not remembered for the index's inputs", async () => {
    const script = NAMES_SCRIPT.replace(`> ${NAMES}`, `> "$1/${NAMES}"`);
    const { team, at } = chained(script, 'generate = ["sh", "tools/names.sh", "{root}"]');
    team.write({ [SPEC]: "add\nmul\n" }).git("add", SPEC);
    await checkStaged({ repoRoot: team.write({ [SPEC]: "add\nsub\n" }).root });
    team.git("checkout", SPEC);
    expect(found(await checkStaged(at))).toEqual([`generated/stale ${NAMES}`]);
  });

  test("takes not even data from a commit that is pushed and not checked out", () => {
    const { team, runs } = chained();
    install(team.served()).git("branch", "work");
    team.on("work").force({ [SPEC]: "add\nmul\n" });
    team.on("main").write({ ".git/runs": "" });
    expect([team.run("git", ["push", "origin", "work"]).stdout, runs()]).toEqual([
      expect.stringContaining("code is only run from the work tree"),
      [],
    ]);
  });
});

describe("a file that people write around a generated part", () => {
  const page = (top: string, ops: string, end = "End") => `${top}\n\n\n\nOps: ${ops}\n\n\n\n${end}\n`;
  function readme(rest?: string, inputs = 'spec", "README.md') {
    const team = new Team(Sandbox.repository().root);
    team.force({
      "spec/a": "a\n",
      "tools/ops.sh": 'sed -i "s/^Ops:.*/Ops: $(cat spec/* | xargs)/" README.md\n',
      "README.md": page("@generated in part", "a"),
      [POLICY]: `schema = 1\n${entry("ops", inputs, "README.md", rest)}`,
    });
    return install(team);
  }
  function merged(team: Team, theirs: string, ours: string, edit = (conflicted: string) => conflicted) {
    team.git("branch", "work");
    team.force({ "spec/b": "b\n", "README.md": theirs });
    team.on("work").force({ "spec/c": "c\n", "README.md": ours });
    expect(team.run("git", ["merge", "main"]).status).toBe(1);
    return team.write({ "README.md": edit(team.read("README.md")) }).json("reconcile");
  }

  test("may be edited if both lists name it, but not in that part", () => {
    const team = readme();
    expect(team.refusalsOfCommit({ "README.md": page("Mine", "a") })).toEqual([]);
    expect(team.refusalsOfCommit({ "README.md": page("Mine", "z") })).toEqual(["generated/stale"]);
    expect(readme(undefined, "spec").refusalsOfCommit({ "README.md": page("Mine", "a") })).toEqual([
      "generated/hand-edit",
    ]);
  });

  test("keeps its unstaged edits when the staged copy is regenerated", () => {
    const team = readme();
    team.write({ "spec/b": "b\n" }).git("add", "spec");
    team.write({ "README.md": page("Unstaged", "a") }).json("generate", "--staged");
    expect([team.git("show", ":README.md"), team.read("README.md")]).toEqual([
      expect.stringContaining("Ops: a b"),
      page("Unstaged", "a b"),
    ]);
  });

  test("is left as it is on disk where an unstaged edit touches the generated part", () => {
    const team = readme();
    team.write({ "spec/b": "b\n" }).git("add", "spec");
    team.write({ "README.md": page("Unstaged", "mine") }).json("generate", "--staged");
    expect(team.read("README.md")).toBe(page("Unstaged", "mine"));
  });

  test("keeps, unstaged, what was written in it while it had a conflict", () => {
    const [team, top] = [readme(), "@generated in part"];
    const report = merged(team, page(top, "a b"), page(top, "a c"), (text) => text.replace("End", "Unstaged"));
    expect([report.outcome, `${team.git("show", ":README.md")}\n`, team.read("README.md")]).toEqual([
      "pass",
      page(top, "a b c"),
      page(top, "a b c", "Unstaged"),
    ]);
  });

  test("stays without a line that was deleted while it had a conflict", () => {
    const [team, top] = [readme(), "@generated in part"];
    merged(team, page(top, "a b"), page(top, "a c"), (text) => text.replace("End\n", ""));
    expect([`${team.git("show", ":README.md")}\n`, team.read("README.md")]).toEqual([
      page(top, "a b c"),
      page(top, "a b c").replace("End\n", ""),
    ]);
  });

  test.each(["\n", "\r\n"])("has its conflicts settled at Git's markers, and not at a table's rules (%j)", (end) => {
    const ours = ["======= =====", "Title", "========"];
    const lines = ["Top", "<<<<<<< HEAD", ...ours, "||||||| base", "old", "=======", "theirs", ">>>>>>> main", ""];
    expect(sideOf(lines.join(end), "ours")).toBe(["Top", ...ours, ""].join(end));
    expect(sideOf(lines.join(end), "theirs")).toBe(["Top", "theirs", ""].join(end));
  });

  test("is not saved if nobody touched it", () => {
    const [team, top] = [readme(), "@generated in part"];
    expect(merged(team, page(top, "a b"), page(top, "a c")).outcome).toBe("pass");
    expect(team.exists(".git/intrinsic-ledger/saved")).toBe(false);
  });

  test("is saved first if something was written within the conflict", () => {
    const [team, top] = [readme(), "@generated in part"];
    const { notes } = merged(team, page(top, "a b"), page(top, "a c"), (text) => text.replace("a b", "a b, mine"));
    const copy = /is saved as (.*)/.exec(notes.join("\n"))?.[1] ?? "";
    expect(readFileSync(copy, "utf8")).toContain("a b, mine");
  });

  test("keeps what both sides of a merge wrote", () => {
    const team = readme(undefined, "spec");
    expect(merged(team, page("@generated in part", "a b", "Theirs"), page("@generated, ours", "a c")).outcome).toBe(
      "pass",
    );
    expect(team.read("README.md")).toBe(page("@generated, ours", "a b c", "Theirs"));
  });

  test.each([
    ["both sides wrote the same lines", undefined],
    ["the generator has no command", ""],
  ])("keeps its conflict where %s", (_, rest) => {
    const team = readme(rest, "spec");
    merged(team, page("@generated in part", "a b", "Theirs"), page("@generated in part", "a c", "Ours"));
    expect(team.git("status", "--porcelain")).toContain("UU README.md");
    expect(team.read("README.md")).toMatch(/Ours.*Theirs/s);
  });
});

test.each([
  [`${entry("a", "x", "y")}${entry("b", "y", "x")}`, "reads what another writes: a, b"],
  ['[[generator]]\noutputs = ["y"]', "has no `inputs`"],
  [entry("a", "x", "y", "generat = []"), "unknown key `generator[0].generat`"],
])("a policy's wrong list is refused: %s", async (text, message) => {
  const repo = Sandbox.repository().write({ [POLICY]: `schema = 1\n${text}` });
  expect((await check({ repoRoot: repo.root })).findings).toMatchObject([
    { message: expect.stringContaining(message), path: POLICY },
  ]);
});

test("after a merge renumbers a draft, what is derived from its table follows", async () => {
  const team = new Team(Sandbox.repository().root);
  const commit = async (rows: string) => {
    await generate({ repoRoot: team.write({ "ops.h": enumOf(rows) }).root });
    team.force();
  };
  team.write({
    "tools/list.sh": "grep = ops.h > list.txt\n",
    [POLICY]: `schema = 1\n${entry("list", "ops.h", "list.txt")}[[ledger]]\npath = "ops.h"\n`,
  });
  await commit("A = 1");
  install(team).git("branch", "work");
  await commit("A = 1, THEIRS = 2");
  team.on("work");
  await commit("A = 1, MINE = 2");
  expect(team.run("git", ["merge", "main"]).status).toBe(1);
  expect(team.json("reconcile").outcome).toBe("pass");
  expect(team.git("show", ":list.txt")).toMatch(/THEIRS = 2,\s+MINE = 3,/);
  expect(team.refusalsOfCommit()).toEqual([]);
});

describe("a table that is an output too", () => {
  /** Its first line lists the names, so the two sides' versions cannot be merged as text. */
  const script = `{ echo "// $(cat spec/* | xargs)"; echo 'enum Op {'; cat spec/* | sed 's/$/,/'; echo '};'; } > ops.h\n`;
  async function reconciled(own: string) {
    const team = new Team(Sandbox.repository().root);
    const commit = async (files: Record<string, string>) => {
      await generate({ repoRoot: team.write(files).root });
      team.force();
    };
    const policy = `schema = 1\n${entry("ops", "spec", "ops.h")}[[ledger]]\npath = "ops.h"\n`;
    await commit({ "spec/1": "A\n", "tools/ops.sh": script, [POLICY]: policy });
    install(team).git("branch", "work");
    await commit({ "spec/3": "THEIRS\n" });
    team.on("work");
    await commit({ [own]: "MINE\n" });
    expect(team.run("git", ["merge", "main"]).output).toContain("help: run: intrinsic-ledger reconcile");
    return { team, report: team.json("reconcile") };
  }

  test("is regenerated where it cannot be merged", async () => {
    const { team, report } = await reconciled("spec/4");
    expect([report.outcome, team.read("ops.h")]).toEqual([
      "pass",
      "// A THEIRS MINE\nenum Op {\nA,\nTHEIRS,\nMINE,\n};\n",
    ]);
    expect(team.refusalsOfCommit()).toEqual([]);
  });

  test("is still judged, if its generator then moves a published row", async () => {
    expect(found((await reconciled("spec/2")).report)).toContain("ledger/renumbered ops.h");
  });
});

test("a policy whose only generator is removed says that it guards nothing", async () => {
  const { staged, at } = chained();
  expect((await staged({ [POLICY]: "schema = 1\n" })).outcome).toBe("pass");
  for (const command of [check, generate])
    expect((await command(at)).findings).toMatchObject([
      { path: POLICY, message: expect.stringContaining("guards nothing") },
    ]);
});

test.each([
  ["mine\n", "lies among the outputs"],
  ["// Generated from spec. DO NOT EDIT.\n", "is marked as generated"],
])("a new file with the text %j, which nothing produces, %s", async (text, sign) => {
  const { findings } = await chained(NAMES_SCRIPT, "").staged({ "gen/new.inc": text });
  expect(findings).toMatchObject([{ rule: "generated/orphan", message: expect.stringContaining(sign) }]);
});

test("a linked work tree remembers the runs of the main one", async () => {
  const { team, runs, at } = chained();
  await generate(at);
  team.git("worktree", "add", "linked");
  expect([(await generate({ repoRoot: team.path("linked") })).outcome, runs()]).toEqual(["pass", ["names", "count"]]);
});

test("a generator may read a catalog's outputs, which init marks as generated", async () => {
  const repo = Sandbox.repository();
  repo.json("init", "--no-hooks");
  const header = "catalog/generated/rust/src/dotprod.rs";
  expect(repo.git("check-attr", "linguist-generated", header)).toContain("set");
  repo.write({
    "tools/head.sh": `sed -n 2p ${header} > head.txt\n`,
    [POLICY]: repo.read(POLICY) + entry("head", header, "head.txt"),
  });
  await generate({ repoRoot: repo.root });
  repo.replace("catalog/overlay/dotprod.toml", 'summary = "', 'summary = "Truly. ');
  expect((await generate({ repoRoot: repo.root })).written).toEqual(expect.arrayContaining([header, "head.txt"]));
  expect(repo.read(header)).toContain(repo.read("head.txt"));
  expect(found(await check({ repoRoot: repo.write({ [header]: "" }).root }))).toContain(
    `generated/hand-edit ${header}`,
  );
});

test("scan suggests a generated file's inputs, and init --scan guards it where it is sure, with no command", async () => {
  const team = new Team(Sandbox.repository().root);
  for (const n of [1, 2, 3, 4])
    team.force({
      [SPEC]: `op${n}\n`,
      [NAMES]: `// Generated from ops.txt; see LICENSE.txt.\n"op${n}",\n`,
      "other.js": `// @generated\n${n}\n`,
      "gen/names.unknown": `// DO NOT EDIT.\n${n}\n`,
      "LICENSE.txt": "",
    });
  expect((await scan({ repoRoot: team.root })).generated).toEqual([
    { path: NAMES, inputs: [SPEC], sure: true },
    { path: "other.js", inputs: [SPEC], sure: false },
  ]);
  expect(team.json("init", "--scan").outcome).toBe("pass");
  expect(team.read(POLICY)).toBe(`schema = 1\n\n[[generator]]\ninputs = [ "${SPEC}" ]\noutputs = [ "${NAMES}" ]\n`);
  expect(team.refusalsOfCommit()).toEqual([]);
  expect(team.refusalsOfCommit({ [NAMES]: "mine\n" })).toEqual(["generated/hand-edit"]);
});
