import { describe, expect, test } from "vitest";
import { add, faults, mul, Story } from "../../support/history.js";
import { install } from "../../support/hooks.js";
import { ledgerText } from "../../support/ledger.js";
import { LEDGER, POLICY } from "../../support/paths.js";
import { enumOf, HEADER, header, policy, ROWS, Team, verdicts } from "../../support/team.js";

describe.each(["ignore", "counters", "placeholder", "provisional"])("a new entry in `%s`", (key) => {
  const hit = policy(`${key} = ["PONG"]`);

  test("is a question if it hits a published row, and none if it hits a new one", async () => {
    const team = Team.publish().on("work", "main");
    expect(await team.verdictsOn(hit)).toEqual(["error ledger/unguarded PONG"]);
    expect(await team.verdictsOn({ ...policy(`${key} = ["END"]`), ...header(`${ROWS}, END = 4`) })).toEqual([]);
  });

  test("does not let the row move in the same change, even once accepted", async () => {
    const team = Team.publish().on("work", "main");
    await team.write({ ...hit, ...header("PING = 1, PONG = 8, DATA = 3") }).accept();
    expect(await team.verdictsOn()).toContain("error ledger/renumbered PONG");
  });

  test("nor in the next commit of the same branch", async () => {
    const team = Team.publish().on("work", "main");
    await team.write(hit).accept();
    team.commit();
    team.commit(header("PING = 1, PONG = 8, DATA = 3"));
    expect(await team.verdictsOn()).toContain("error ledger/renumbered PONG");
  });
});

test("the server refuses a policy that ignores a published row, until its author answers", async () => {
  const team = Team.publish().served();
  team.force(policy('ignore = ["PO*"]'));
  expect(team.refusalsOfPush()).toEqual(["ledger/unguarded"]);
  await team.accept();
  team.land();
  expect(verdicts(await team.audit())).toEqual([]);
});

describe("once a row has left the guard", () => {
  async function without(keys: string) {
    const team = Team.publish().on("work", "main");
    await team.write(policy(keys)).accept();
    team.commit();
    team.on("main").git("merge", "--ff-only", "work");
    return team.on("work");
  }

  test("its ID is free if it is a counter that was last", async () => {
    const team = await without('counters = ["DATA"]');
    expect(await team.verdictsOn(header("PING = 1, PONG = 2, QUIT = 3, DATA = 4"))).toEqual([]);
  });

  test("its ID stays taken if it is a counter in the middle", async () => {
    const team = await without('counters = ["PONG"]');
    expect(await team.verdictsOn(header("PING = 1, QUIT = 2, DATA = 3, PONG = 4"))).toEqual([
      "error ledger/reused QUIT",
    ]);
  });

  test("its ID stays taken if it is ignored, though it was last", async () => {
    const team = await without('ignore = ["DATA"]');
    expect(await team.verdictsOn(header("PING = 1, PONG = 2, QUIT = 3, DATA = 4"))).toEqual([
      "error ledger/reused QUIT",
    ]);
    expect(await team.verdictsOn(header("PING = 1, PONG = 2, QUIT = 4, DATA = 5"))).toEqual([]);
  });

  test("its ID is free if it is a placeholder", async () => {
    const team = await without('placeholder = ["PONG"]');
    expect(await team.verdictsOn(header("PING = 1, QUIT = 2, DATA = 3"))).toEqual([]);
  });
});

describe("where the file itself marks rows as provisional", () => {
  const codes = (...rows: object[]) => ({ "codes.json": `${JSON.stringify(rows, null, 2)}\n` });
  const [ok, busy, beta] = [
    { name: "ok", id: 10 },
    { name: "busy", id: 11 },
    { name: "beta", id: 12, draft: true },
  ];
  const keys = 'rows = "[]"\nid = "id"\nname = "name"\nprovisional = ["draft = true"]\n';
  const start = () =>
    Team.publish({
      ...codes(ok, busy, beta),
      [POLICY]: `schema = 1\n[[ledger]]\npath = "codes.json"\n${keys}`,
    }).served();

  test("a push cannot mark a published row and then move it", () => {
    const team = start();
    team.force(codes(ok, { ...busy, draft: true }, beta));
    expect(team.refusalsOfPush()).toEqual(["ledger/unguarded"]);
    team.force(codes(ok, { ...busy, id: 20 }, beta));
    expect(team.refusalsOfPush()).toContain("ledger/renumbered");
  });

  test("an answer to the first step does not let the second through", async () => {
    const team = start().write(codes(ok, { ...busy, draft: true }, beta));
    await team.accept();
    team.force();
    team.force(codes(ok, { ...busy, id: 20 }, beta));
    expect(await team.verdictsOn()).toContain("error ledger/renumbered busy");
    await team.accept();
    team.force();
    expect(team.refusalsOfPush()).toContain("ledger/renumbered");
  });

  test("a row that was born so may move, and is held once it loses the mark", () => {
    const team = start();
    team.land(codes(ok, busy, { ...beta, id: 20 }));
    team.land(codes(ok, busy, { name: "beta", id: 21 }));
    team.force(codes(ok, busy, { name: "beta", id: 22 }));
    expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);
  });
});

describe("moving `start` forward", () => {
  const startingAt = (commit: string) => policy(`removal = true\nstart = "${commit}"`);

  test("asks about a removed row that it passes, whose ID stays taken", async () => {
    const team = Team.publish(policy("removal = true")).served();
    team.force(startingAt(team.land(header("PING = 1, DATA = 3"))));
    expect(team.refusalsOfPush()).toEqual(["ledger/unguarded"]);
    await team.accept();
    team.land();
    team.force(header("PING = 1, QUIT = 2, DATA = 3"));
    expect(team.refusalsOfPush()).toEqual(["ledger/reused"]);
  });

  test("asks nothing where it passes only new rows", () => {
    const team = Team.publish(policy("removal = true")).served();
    team.land(startingAt(team.land(header(`${ROWS}, QUIT = 4`))));
  });

  test("forgives nothing of the branch that moves it", () => {
    const team = Team.publish(policy("removal = true")).served();
    team.force(startingAt(team.force(header("PING = 2, PONG = 1, DATA = 3"))));
    expect(team.refusalsOfPush()).toContain("ledger/renumbered");
  });
});

describe("where rows may be removed", () => {
  const flags = enumOf("URGENT, SIGNED", "Flag");
  const start = () => Team.publish({ [HEADER]: enumOf(ROWS) + flags, ...policy("removal = true") }).served();

  test("a table cannot leave for a file that the policy does not list", () => {
    const team = start();
    team.force({ [HEADER]: `#include "flags.h"\n${enumOf(ROWS)}`, "flags.h": enumOf("NONE, URGENT, SIGNED", "Flag") });
    expect(team.refusalsOfPush()).toEqual(["ledger/unguarded"]);
  });

  test("it may lose a row, and move within its file", () => {
    start().land({ [HEADER]: enumOf("URGENT", "Flag") + enumOf(ROWS) });
  });
});

describe("a guarded file that moves", () => {
  const moved = (rows: string) => ({ [HEADER]: null, "api/wire.h": enumOf(rows) });
  const start = () => install(Team.publish().served()) as Team;

  test("without its policy is refused by the commit hook", () => {
    expect(start().refusalsOfCommit(moved(ROWS))).toEqual(["ledger/unguarded"]);
  });

  test("with its policy passes, and is guarded in its new place", () => {
    const team = start();
    expect(team.refusalsOfCommit({ ...moved(ROWS), ...policy("", "api/wire.h") })).toEqual([]);
    expect(team.refusalsOfPush()).toEqual([]);
    expect(team.refusalsOfCommit({ "api/wire.h": enumOf("PING = 2, PONG = 1, DATA = 3") })).toEqual([
      "ledger/renumbered",
    ]);
  });
});

test("a branch that drops the policy drops no guard", () => {
  const team = Team.publish().served();
  team.force({ [POLICY]: null, ...header("PING = 2, PONG = 1, DATA = 3") });
  expect(team.refusalsOfPush()).toContain("ledger/renumbered");
});

test.each([
  ["turns the rule off", '\n[rules]\n"ledger/renamed" = "off"'],
  ["calls the ledger unreleased", "released = false"],
])("a change that %s is still judged by the published policy", (_, keys) => {
  const team = Team.publish().served();
  team.force({ ...policy(keys), ...header("PING = 1, QUIT = 2, DATA = 3") });
  expect(team.refusalsOfPush()).toContain("ledger/renamed");
});

describe("a policy that stops publishing a ref", () => {
  const listing = (history: string) => ({ [POLICY]: policy()[POLICY].replace('releases = ["v*"]', history) });

  test("asks first if a release has commits of its own, and one answer lands it", async () => {
    const team = Team.publish().served();
    team.on("maintenance", "main").force(header(`${ROWS}, QUIT = 4`));
    team.git("tag", "v1");
    team.git("push", "--quiet", "origin", "v1");
    team.git("checkout", "--quiet", "main");
    team.force(listing(""));
    expect(team.refusalsOfPush()).toEqual(["ledger/unguarded"]);
    await team.accept("ledger/unguarded");
    team.land();
  });

  test("asks nothing if the published branch has every commit of the releases", async () => {
    const team = Team.publish().served();
    team.git("tag", "v1");
    expect(await team.verdictsOn(listing(""))).toEqual([]);
  });

  test("asks before it names an older branch as the published one", async () => {
    const team = Team.publish();
    team.git("branch", "stable");
    team.force(header(`${ROWS}, QUIT = 4`));
    expect(await team.on("work", "main").verdictsOn(listing('published = ["stable"]'))).toEqual([
      "error ledger/unguarded",
    ]);
  });
});

test("a push cannot ignore a row in one commit, with an answer, and move it in the next", async () => {
  const team = Team.publish().served();
  await team.write(policy('ignore = ["PONG"]')).accept();
  team.force();
  team.force(header("PING = 1, PONG = 9, DATA = 3"));
  expect(team.refusalsOfPush()).toEqual(["ledger/renumbered"]);
});

test("whoever accepts that a row goes to another table is shown its ID there", async () => {
  const team = Team.publish().on("work", "main");
  const { notes } = await team.write({ [HEADER]: enumOf("PING = 1, PONG = 2") + enumOf("DATA", "Bulk") }).accept();
  expect(notes).toEqual(["ledger/entry-removed Msg 3: DATA = 3 → moved to Bulk 0"]);
});

test("the commit hook follows a file that only a preset guards, once it has moved", () => {
  const opcodes = (sin: number) =>
    JSON.stringify({ IntrinsicOpCodes: { IOP_abs: 0, IOP_cos: 1, IOP_sin: sin } }, null, 2);
  const path = "utils/hct/hlsl_intrinsic_opcodes.json";
  const team = Team.publish({ [HEADER]: null, [POLICY]: null, [path]: opcodes(2) });
  install(team);
  team.force({ [path]: null, "opcodes.json": opcodes(2) });
  expect(team.refusalsOfCommit({ "notes.txt": "Unrelated.\n" })).toEqual([]);
  expect(team.refusalsOfCommit({ "opcodes.json": opcodes(7) })).toEqual(["ledger/renumbered"]);
});

test("a table that left the guard keeps its IDs when it returns under another name", async () => {
  const other = enumOf("URGENT, SIGNED", "Flag");
  const team = Team.publish({ [HEADER]: enumOf(ROWS) + other });
  await team.write({ [HEADER]: other }).accept();
  team.force();
  team.on("work", "main");
  expect(await team.verdictsOn({ [HEADER]: other + enumOf(ROWS, "Packet") })).toEqual([]);
  expect(await team.verdictsOn({ [HEADER]: other + enumOf("PING = 1, PONG = 2, QUIT = 3", "Packet") })).toEqual([
    "error ledger/reused QUIT",
  ]);
});

test("a policy that turns to a copy asks about the file that it leaves", async () => {
  const team = Team.publish().on("work", "main");
  const copied = { "frozen.h": enumOf(ROWS), ...policy("", "frozen.h") };
  expect(await team.verdictsOn({ ...copied, ...header("PING = 7, PONG = 2, DATA = 3") })).toEqual([
    "error ledger/unguarded",
  ]);
  expect(await team.verdictsOn({ [HEADER]: '#include "frozen.h"\n' })).toEqual([]);
});

test("a field that changes as it is unpinned is shown with its new value", async () => {
  const ops = (type: string) => ({ "ops.json": JSON.stringify({ ops: [{ name: "add", id: 1, type }] }) });
  const described = (pinned: string) => ({
    [POLICY]: `schema = 1\n[[ledger]]\npath = "ops.json"\nformat = "json"\nrows = "ops[]"\nname = "name"\nid = "id"\n${pinned}\n`,
  });
  const team = Team.publish({ ...ops("u32"), ...described('pinned = ["type"]') }).on("work", "main");
  const { notes } = await team.write({ ...ops("u64"), ...described("") }).accept();
  expect(notes).toEqual(["ledger/field-changed ops 1: type = u32 → type = u64"]);
});

describe("`released = false` takes nothing back", () => {
  test("by a forced push that drops the commit which released the rows", () => {
    const team = Team.publish({ [POLICY]: null });
    team.force(policy("released = false"));
    team.served().land(policy());
    team.git("reset", "--quiet", "--hard", "HEAD~");
    expect(team.run("git", ["push", "--force", "--no-verify", "origin", "main"]).output).toContain(
      "would be forgotten",
    );
  });

  test("by the first policy file of a ledger that a preset guarded", async () => {
    const story = Story.start();
    story.commit({ [POLICY]: `schema = 1\n[[ledger]]\npath = "${LEDGER}"\nreleased = false\n` });
    const commit = story.rows(add);
    expect(faults(await story.audit())).toEqual([`ledger/entry-removed i0002 ${commit}`]);
  });
});

describe("a ledger that a preset guarded before there was a policy file", () => {
  const THEIRS = "intrinsics/abi-v1.toml";
  const listing = (path: string) => `schema = 1\nextends = "cuda-oxide"\n[[ledger]]\npath = "${path}"\n`;

  test.each([
    ["only a table", { ...header(ROWS), ...policy() }],
    ["no preset", { [POLICY]: "schema = 1\n" }],
    ["a copy", { [POLICY]: listing("new/abi-v1.toml"), "new/abi-v1.toml": ledgerText([add, mul]) }],
  ])("stays guarded after a policy that names %s", async (_what, files) => {
    const team = Team.publish({ [HEADER]: null, [POLICY]: null, [THEIRS]: ledgerText([add, mul]) });
    team.force(files);
    expect(await team.verdictsOn({ [THEIRS]: ledgerText([add]) })).toEqual(["error ledger/entry-removed mul"]);
  });
});
