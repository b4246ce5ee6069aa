import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { accept } from "../../src/index.js";
import { add, mul, Story, unsafe } from "../support/history.js";
import { expectPassed, linkPackage } from "../support/hooks.js";
import { POLICY } from "../support/paths.js";
import type { Sandbox } from "../support/sandbox.js";
import { enumOf, HEADER, header, policy, ROWS, Team, verdicts } from "../support/team.js";

const RENAMED = header("PING = 1, REPLY = 2, DATA = 3");
const TWO_RENAMED = header("PING = 1, REPLY = 2, BLOB = 3");
const MOVED = header("PING = 1, PONG = 8, DATA = 3");

const branchWith = (files: Record<string, string>) => Team.publish().on("work", "main").write(files);
const waiversOf = (repo: Sandbox) => (parse(repo.read(POLICY)).waiver ?? []) as Record<string, string>[];

describe("the command in a finding's help works, once it has a reason", () => {
  test.each<[string, Record<string, string>]>([
    ["ledger/renamed", RENAMED],
    ["ledger/entry-removed", header("PING = 1, DATA = 3")],
    ["ledger/unguarded", policy('ignore = ["PONG"]')],
    ["ledger/unguarded", { [HEADER]: enumOf("URGENT, SIGNED", "Flag") }],
  ])("for %s", (rule, files) => {
    const team = linkPackage(branchWith(files));
    const { status, output } = team.cli("check-abi-history");
    expect([status, output]).toEqual([1, expect.stringContaining(`error[${rule}]`)]);
    const command = output.match(/run: (intrinsic-ledger accept .*)/)?.[1];
    const PATH = `${team.path("node_modules/.bin")}:${process.env.PATH}`;
    expect(team.run("sh", ["-c", `${command}`], { PATH }).output).toContain("needs a reason");
    expectPassed(team.run("sh", ["-c", `${command}`.replace("WHY", "'It is meant.'")], { PATH }));
    expectPassed(team.cli("check-abi-history"));
  });
});

test("it prints each old and new, and stages the policy and nothing else", () => {
  const team = branchWith(TWO_RENAMED);
  const { status, output } = team.cli("accept", "--reason", "Clearer names.");
  expect(status).toBe(0);
  expect(output).toContain("ledger/renamed Msg 2: PONG → REPLY");
  expect(output).toContain("ledger/renamed Msg 3: DATA → BLOB");
  expect(output).toContain(`staged ${POLICY}, with 2 new waivers`);
  expect(team.git("diff", "--cached", "--name-only")).toBe(POLICY);
  expect(team.git("diff", "--name-only")).toBe(HEADER);
  const terms = { rule: "ledger/renamed", path: HEADER, table: "Msg", reason: "Clearer names." };
  expect(waiversOf(team)).toEqual([
    { ...terms, id: "2", before: "PONG", after: "REPLY" },
    { ...terms, id: "3", before: "DATA", after: "BLOB" },
  ]);
});

test.each(["REPLY", "2"])("given %s, it leaves the other findings", async (name) => {
  const team = branchWith(TWO_RENAMED);
  await team.accept(name);
  expect((await team.verdictsOn()).sort()).toEqual(["error ledger/renamed BLOB", "note ledger/renamed REPLY"]);
});

test.each([
  [["--reason", "Clearer.", "REPLY", "REPLX"], /no current finding is about REPLX.*REPLY/s],
  [[], /needs a reason/],
  [["--reason", " "], /needs a reason/],
  [["--reason", "Say why this is safe."], /needs a reason/],
])("with %j it is exit 2, and writes nothing", (args, message) => {
  const team = branchWith(RENAMED);
  expect(team.cli("accept", ...args)).toMatchObject({ status: 2, output: expect.stringMatching(message) });
  expect(team.git("status", "--porcelain")).toBe(`M ${HEADER}`);
});

test("with no finding it writes nothing", () => {
  const team = branchWith(header(`${ROWS}, QUIT = 4`));
  expect(team.cli("accept", "--reason", "Why not.").output).toContain("nothing to accept");
  expect(team.git("status", "--porcelain")).toBe(`M ${HEADER}`);
});

test.each([
  ["a question", RENAMED],
  ["a break", MOVED],
])("a second run adds nothing for %s", async (_, files) => {
  const team = branchWith(files);
  await team.accept();
  const once = team.read(POLICY);
  await team.accept();
  expect([team.read(POLICY), waiversOf(team).length]).toEqual([once, 1]);
});

test("a second run does not go on to accept the old faults of main", async () => {
  const team = Team.publish();
  team.commit(header("PING = 7, PONG = 2, DATA = 3"));
  team.on("work", "main").write(header("PING = 7, REPLY = 2, DATA = 3"));
  await team.accept();
  await team.accept();
  expect(waiversOf(team)).toMatchObject([{ rule: "ledger/renamed" }]);
});

test("on a clean main it accepts the faults of the published history", async () => {
  const team = Team.publish();
  team.commit(MOVED);
  await team.accept();
  team.commit();
  expect(verdicts(await team.audit())).toEqual([]);
});

test("the waiver of a break counts only once it has landed", async () => {
  const team = Team.publish().served().write(MOVED);
  expect((await team.accept()).notes.join("\n")).toContain("counts only once it is published");
  team.git("commit", "--message", "Allow the move");
  team.force();
  expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);

  expectPassed(team.run("git", ["push", "origin", "main~:main"]));
  expect(team.refusalsOfPush()).toEqual([]);
});

describe("a waiver that excuses nothing", () => {
  const other = `# Agreed with the firmware team.\n[[waiver]]\nrule = "ledger/renamed"\nid = "3"\nbefore = "DATA"\nafter = "BLOB"\nreason = 'Clearer.' # since 0.3\n`;
  const narrow = (id: string, before: string, after: string, reason: string) => ({
    ...{ rule: "ledger/renumbered", path: HEADER, table: "Msg" },
    ...{ id, before, after, reason },
  });
  function faulty(text: string) {
    const team = Team.publish({ [POLICY]: text });
    team.commit(header("PING = 1, PONG = 8, BLOB = 3"));
    team.commit(header("PING = 1, PONG = 9, BLOB = 3"));
    return team;
  }

  test.each(["\n", "\r\n"])("is rewritten for each fault that it covered, with lines that end in %j", async (end) => {
    const broad = '# From before 1.0.\n[[waiver]]\nrule = "ledger/renumbered"\nid = "PONG"\nreason = "Unused then."\n';
    const team = faulty(`# Our IDs.\n${policy(`${broad}\n${other}`)[POLICY]}`.replaceAll("\n", end));
    await team.accept();

    expect(waiversOf(team).slice(1)).toEqual([
      narrow("2", "PONG = 2", "PONG = 8", "Unused then."),
      narrow("8", "PONG = 8", "PONG = 9", "Unused then."),
    ]);
    const text = team.read(POLICY);
    for (const kept of ["# Our IDs.\n", "# From before 1.0.\n", other])
      expect(text).toContain(kept.replaceAll("\n", end));
    expect(new Set(text.match(/\r?\n/g))).toEqual(new Set([end]));
    team.commit();
    expect(verdicts(await team.audit())).toEqual([]);
    expect(await team.verdictsOn(header("PING = 1, PONG = 10, BLOB = 3"))).toEqual(["error ledger/renumbered PONG"]);
  });

  test("gets the given reason in place of the placeholder", async () => {
    const team = Team.publish();
    team.commit(MOVED);
    team.commit(policy((await team.audit()).findings[0].waiver));
    await team.accept();
    expect(waiversOf(team)).toEqual([narrow("2", "PONG = 2", "PONG = 8", "It is meant.")]);
  });

  test("does not lend its old reason to a new break that nobody named", async () => {
    const team = Team.publish(policy('[[waiver]]\nrule = "ledger/renumbered"\nid = "PONG"\nreason = "Unused then."'));
    await team.on("work", "main").write(header("PING = 1, PONG = 8, BLOB = 3")).accept("BLOB");
    expect(waiversOf(team).filter(({ after }) => after === "PONG = 8")).toEqual([]);
  });
});

describe("a repository with no policy gets one", () => {
  test("that extends the preset by which it was read", async () => {
    const path = "utils/hct/hlsl_intrinsic_opcodes.json";
    const opcodes = (name: string) => ({
      [path]: JSON.stringify({ IntrinsicOpCodes: { Num_Intrinsics: 2, IOP_first: 0, [name]: 1 } }),
    });
    const team = Team.publish({ ...opcodes("IOP_secnod"), [HEADER]: null, [POLICY]: null }).on("work", "main");
    await team.write(opcodes("IOP_second")).accept();
    expect(parse(team.read(POLICY))).toMatchObject({ schema: 1, extends: "dxc", waiver: [{ after: "IOP_second" }] });
    team.commit();
    expect(await team.verdictsOn()).toEqual(["note ledger/renamed IOP_second"]);
  });

  test("in which a change to our own ledger is a break", async () => {
    const story = Story.start().on("work", "main");
    story.rows(add, unsafe(mul));
    const { notes } = await accept({ repoRoot: story.root, reason: "It never was safe." });
    expect(notes.join("\n")).toContain("counts only once it is published");
    expect(waiversOf(story)).toMatchObject([{ rule: "ledger/entry-changed", id: "i0002" }]);
    story.commit();
    expect(verdicts(await story.check())).toEqual(["error ledger/entry-changed mul"]);
  });
});

test("CI shows an accepted question to its reviewer, with the reason", async () => {
  const team = branchWith(RENAMED);
  await team.accept();
  team.commit();
  const { status, stdout } = team.cli("check-abi-history", "--format", "github");
  expect(status).toBe(0);
  expect(stdout).toMatch(/^::notice file=wire\.h,line=3,.*ledger\/renamed.*PONG.*It is meant\./m);
});

test("the library reports what it wrote, and throws nothing for a missing reason", async () => {
  const { root: repoRoot } = branchWith(TWO_RENAMED);
  expect(await accept({ repoRoot, reason: "" })).toMatchObject({ outcome: "unverified" });
  expect(await accept({ repoRoot, reason: "Clearer.", names: ["BLOB"] })).toMatchObject({
    outcome: "pass",
    checked: { waivers: 1 },
    notes: ["ledger/renamed Msg 3: DATA → BLOB"],
  });
});
