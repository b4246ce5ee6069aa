import { describe, expect, test } from "vitest";
import { faults } from "../../support/history.js";
import { install, tryCommit } from "../../support/hooks.js";
import { POLICY } from "../../support/paths.js";
import { enumOf, HEADER, header, policy, ROWS, Team, verdicts } from "../../support/team.js";

describe("an ID that gets another name", () => {
  test("is refused where a new style of names hides a shift", () => {
    const team = Team.publish(header("MSG_PING, MSG_PONG")).served();
    team.force(header("Hello, Ping, Pong"));
    expect(team.refusalsOfPush()).toEqual(["ledger/renamed"]);
  });

  test("lands where the old names stay as aliases", () => {
    const team = Team.publish(header("MSG_PING, MSG_PONG")).served();
    team.land(header("Ping, Pong, Hello, MSG_PING = Ping, MSG_PONG = Pong"));
  });

  test("lands with its author's answer, which frees nothing else", async () => {
    const team = install(Team.publish().served()) as Team;
    expect(team.refusalsOfCommit(header("PING = 1, REPLY = 2, DATA = 3"))).toEqual(["ledger/renamed"]);
    await team.accept();
    expect(team.refusalsOfCommit()).toEqual([]);
    expect(team.refusalsOfPush()).toEqual([]);
    expect(verdicts(await team.audit())).toEqual([]);

    expect(await team.verdictsOn(header("PING = 1, QUIT = 2, DATA = 3"))).toEqual(["error ledger/renamed QUIT"]);
    expect(await team.verdictsOn(header("PING = 1, REPLY = 2, BLOB = 3"))).toEqual(["error ledger/renamed BLOB"]);
    expect(await team.verdictsOn(header("PING = 1, REPLY = 7, DATA = 3"))).toEqual(["error ledger/renumbered REPLY"]);
  });

  test("does not free its old name for another row without a question", async () => {
    const team = Team.publish().served();
    await team.write(header("PING = 1, SPARE = 2, DATA = 3")).accept();
    team.land();
    expect(await team.verdictsOn(header("PING = 1, SPARE = 2, PONG = 3"))).toContain("error ledger/revived PONG");
  });

  test("twice on one branch, with an answer each time, lands by a fast-forward", async () => {
    const team = Team.publish().served();
    for (const name of ["REPLY", "ANSWER"]) {
      await team.write(header(`PING = 1, ${name} = 2, DATA = 3`)).accept();
      team.force();
    }
    expect((await team.check()).outcome).toBe("pass");
    expect(team.refusalsOfPush()).toEqual([]);
    expect((await team.audit()).outcome).toBe("pass");
  });

  test("twice on one branch can be answered at its end, whatever the server asks", async () => {
    const team = Team.publish().served();
    for (const name of ["REPLY", "ANSWER"]) team.force(header(`PING = 1, ${name} = 2, DATA = 3`));
    expect(team.refusalsOfPush()).toEqual(["ledger/renamed"]);
    await team.accept("REPLY", "ANSWER");
    team.land();
    expect((await team.audit()).outcome).toBe("pass");
  });

  test("is not told by the commit hook that its answer does not count yet", async () => {
    const team = install(Team.publish().served()) as Team;
    await team.write(header("PING = 1, REPLY = 2, DATA = 3")).accept();
    const { status, output } = tryCommit(team);
    expect([status, output]).toEqual([0, expect.not.stringContaining("do not count")]);
  });
});

describe("two branches take one ID, and the later one merges main", () => {
  function settledAs(rows: string, keys = "") {
    const team = Team.publish(policy(keys)).served();
    team.on("work", "main").force(header(`${ROWS}, QUIT = 4`));
    team.on("main").land(header(`${ROWS}, ACK = 4`));
    expect(team.on("work").run("git", ["merge", "main"]).output).toContain("CONFLICT");
    team.force(header(`${ROWS}, ${rows}`));
    return team;
  }
  function merged(team: Team) {
    team.on("main").git("merge", "--no-ff", "--no-edit", "work");
    return team;
  }

  test("keeping its own line reuses the ID, which no answer lets through", async () => {
    const team = settledAs("QUIT = 4");
    expect(await team.verdictsOn()).toContain("error ledger/reused QUIT");
    await team.accept();
    team.force();
    expect(merged(team).refusalsOfPush()).toContain("ledger/reused");
  });

  test("keeping both lines makes no synonyms, even where rows may share an ID", async () => {
    const team = settledAs("ACK = 4, QUIT = 4", "shared_ids = true");
    expect(await team.verdictsOn()).toEqual(["error ledger/duplicate QUIT"]);
    expect(merged(team).refusalsOfPush()).toEqual(["ledger/duplicate"]);
  });

  test("taking the next ID lands", async () => {
    const team = merged(settledAs("ACK = 4, QUIT = 5"));
    expect(team.refusalsOfPush()).toEqual([]);
    expect(verdicts(await team.audit())).toEqual([]);
  });
});

test("where rows may share an ID, an author who has a row may give it a synonym", () => {
  const team = Team.publish(policy("shared_ids = true")).served();
  team.land(header(`${ROWS}, BLOB = 3`));
});

describe("a struct whose types init has pinned", () => {
  const frame = (members: string) => ({ [HEADER]: `struct Frame { ${members} };\n` });
  function guarded() {
    const team = Team.publish({ ...frame("short tag; int length;"), [POLICY]: null });
    expect(team.cli("init", "--ledger", HEADER).status).toBe(0);
    team.force();
    return team.served();
  }

  test("refuses a wider member", () => {
    expect(guarded().refusalsOfCommit(frame("int tag; int length;"))).toEqual(["ledger/field-changed"]);
  });

  test("takes a new last member", () => {
    const team = guarded();
    expect(team.refusalsOfCommit(frame("short tag; int length; int flags;"))).toEqual([]);
    expect(team.refusalsOfPush()).toEqual([]);
  });
});

describe("an enum that drops its vendor's suffix", () => {
  const promoted = (rows: string) => ({ [HEADER]: `${enumOf(rows, "Blend")}typedef enum Blend BlendNV;\n` });
  const start = () => Team.publish({ [HEADER]: enumOf("OVER_NV = 0, UNDER_NV = 1", "BlendNV") }).on("work", "main");

  test("loses no row if each old name stays", async () => {
    const team = start();
    team.commit(promoted("OVER = 0, UNDER = 1, OVER_NV = OVER, UNDER_NV = UNDER"));
    expect([await team.verdictsOn(), verdicts(await team.audit())]).toEqual([[], []]);
  });

  test("is still held to its old values", async () => {
    const files = promoted("OVER = 0, UNDER = 2, OVER_NV = OVER, UNDER_NV = UNDER");
    expect(await start().verdictsOn(files)).toEqual(["error ledger/renumbered UNDER_NV"]);
  });
});

describe("a fault that main has published", () => {
  function renumbered() {
    const team = Team.publish();
    team.commit(header("PING = 1, PONG = 8, DATA = 3"));
    return team;
  }

  test("may be left alone or paid back, and frees no ID", async () => {
    const team = renumbered().on("work", "main");
    expect(await team.verdictsOn(header("PING = 1, PONG = 8, DATA = 3, QUIT = 9"))).toEqual([]);
    expect(await team.verdictsOn(header(ROWS))).toEqual([]);
    expect(await team.verdictsOn(header("PING = 1, QUIT = 2, DATA = 3, PONG = 8"))).toEqual([
      "error ledger/reused QUIT",
    ]);
  });

  test("is owed no longer once it has been accepted, also on a branch that is older than that", async () => {
    const team = renumbered();
    team.git("branch", "older");
    await team.accept();
    team.force();
    expect(await team.verdictsOn(header(ROWS))).toEqual(["error ledger/renumbered PONG"]);
    team.force();
    expect(verdicts(await team.audit())).toEqual(["error ledger/renumbered PONG"]);
    team.git("reset", "--quiet", "--hard", "HEAD~");
    team.git("checkout", "--quiet", "older");
    expect(await team.verdictsOn(header(ROWS))).toEqual(["error ledger/renumbered PONG"]);
  });

  test("is a question to pay back once a release has shipped it", async () => {
    const team = renumbered();
    team.git("tag", "v1");
    expect(await team.on("work", "main").verdictsOn(header(ROWS))).toEqual(["error ledger/revived PONG"]);
    await team.accept();
    expect(await team.verdictsOn()).toEqual(["note ledger/revived PONG"]);
  });
});

describe("a removed name", () => {
  function removed() {
    const team = Team.publish(policy("removal = true"));
    team.commit(header("PING = 1, DATA = 3"));
    return team.on("work", "main");
  }

  test("is a question under another ID, and is restored under its own", async () => {
    const team = removed();
    expect(await team.verdictsOn(header("PING = 1, DATA = 3, PONG = 4"))).toEqual(["error ledger/revived PONG"]);
    expect(await team.verdictsOn(header(ROWS))).toEqual([]);
  });
});

describe("a branch with two commits", () => {
  function branch(second: string) {
    const team = Team.publish().on("work", "main");
    team.commit(header(`${ROWS}, QUIT = 10`));
    return { team, commit: team.commit(header(`${ROWS}, ${second}`)) };
  }

  test("is warned if the second changes a draft of the first", async () => {
    const { team, commit } = branch("QUIT = 11");
    expect(await team.check()).toMatchObject({
      outcome: "pass",
      findings: [{ rule: "ledger/draft-changed", severity: "warning", catalog_id: "QUIT", commit }],
    });
  });

  test("is not if it only adds another", async () => {
    expect(faults(await branch("QUIT = 10, ACK = 11").team.check())).toEqual([]);
  });
});

test("a tag cannot publish a draft whose ID went to another row before its branch landed", () => {
  const team = Team.publish().served();
  team.on("work", "main").force(header(`${ROWS}, QUIT = 4`));
  team.git("tag", "v1");
  team.force(header(`${ROWS}, RESET = 4`));
  team.git("checkout", "--quiet", "main");
  team.git("merge", "--quiet", "--no-ff", "--no-edit", "work");
  team.git("push", "--quiet", "--no-verify", "origin", "main");
  const { status, output } = team.run("git", ["push", "--no-verify", "origin", "v1"]);
  expect([status, output]).toEqual([1, expect.stringContaining("error[ledger/diverged]")]);
});

test.each([
  ["an alias", "a row", "REPLY = PONG", "REPLY = 4"],
  ["a row", "an alias", "REPLY = 4", "REPLY = PONG"],
  ["an alias", "an alias", "REPLY = PONG", "REPLY = PING"],
])("a name that a release has as %s cannot be %s with another ID on main", async (_, __, shipped, drafted) => {
  const team = Team.publish();
  team.on("maintenance", "main").force(header(`${ROWS}, ${shipped}`));
  team.git("tag", "v1");
  team.on("work", "main");
  expect(await team.verdictsOn(header(`${ROWS}, ${shipped}`))).toEqual([]);
  expect((await team.write(header(`${ROWS}, ${drafted}`)).check()).findings).toMatchObject([
    { rule: "ledger/duplicate" },
  ]);
  team.git("checkout", "--quiet", "main");
  team.force();
  expect((await team.audit()).findings).toMatchObject([
    { rule: "ledger/diverged", message: expect.stringMatching(/^REPLY is/) },
  ]);
});

test("a forced push cannot undo a rename, even one that was answered a commit later", async () => {
  const team = Team.publish().served();
  team.force(header("PING = 1, REPLY = 2, DATA = 3"));
  await team.accept();
  team.land();
  team.git("reset", "--quiet", "--hard", "HEAD~2");
  expect(team.run("git", ["push", "--force", "--no-verify", "origin", "main"]).output).toContain(
    "no longer called REPLY",
  );
});
