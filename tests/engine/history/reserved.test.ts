import { expect, test } from "vitest";
import { POLICY } from "../../support/paths.js";
import { HEADER, Team } from "../../support/team.js";

const message = (body: string) => ({ "m.proto": `syntax = "proto3";\nmessage M {\n  int32 a = 1;\n  ${body}\n}\n` });
const publish = (body: string) =>
  Team.publish({ [HEADER]: null, ...message(body), [POLICY]: 'schema = 1\n[[ledger]]\npath = "m.proto"\n' });

test("a new row may not lie in a range that its table reserves", async () => {
  const team = publish("reserved 5 to 9;");
  expect(await team.verdictsOn(message("reserved 5 to 9; int32 b = 7;"))).toEqual(["error ledger/duplicate b"]);
  expect(await team.verdictsOn(message("reserved 5 to 9; int32 b = 10;"))).toEqual([]);
});

test("a draft collides with a range that the published branch has reserved since", async () => {
  const team = publish("");
  team.force(message("reserved 5 to 9;"));
  team.git("checkout", "--quiet", "-b", "work", "HEAD~1");
  expect(await team.verdictsOn(message("int32 b = 7;"))).toEqual(["error ledger/id-collision b"]);
});
