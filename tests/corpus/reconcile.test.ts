import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installHooks } from "../../src/engine/hooks/install.js";
import { formatAbiId } from "../../src/engine/ledger/abi-id.js";
import { appendRows } from "../../src/engine/ledger/formats/abi-toml/edit.js";
import { LANDINGS } from "../support/landings.js";
import { PATH, version } from "../support/ledger-text.js";
import { corpus, lacks, Sandbox } from "../support/sandbox.js";

const ledger = (rows: number) => readFileSync(join(corpus, `cuda-oxide/ledgers/${rows}.toml`), "utf8");
const cases = Object.keys(LANDINGS).flatMap((name) => ["with", "without"].map((driver) => [name, driver] as const));

test.skipIf(lacks(existsSync(corpus))).each(cases)(
  "%s, %s the driver, gives the real 857-row ledger",
  async (name, driver) => {
    const repo = Sandbox.repository();
    repo.commit({ [PATH]: ledger(829) });
    repo.git("checkout", "--quiet", "-b", "side");
    for (const [n, row] of version(ledger(857)).ledger.rows.slice(-4).entries()) {
      repo.commit({ [PATH]: appendRows(repo.read(PATH), [{ ...row, abiId: formatAbiId(830 + n) }]) });
    }
    repo.git("checkout", "--quiet", "main");
    repo.commit({ [PATH]: ledger(853) });
    if (driver === "with") await installHooks({ repoRoot: repo.root });

    await LANDINGS[name]?.(repo);
    expect(repo.read(PATH)).toBe(ledger(857));
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
  },
);
