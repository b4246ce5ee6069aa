import { expect, test } from "vitest";
import { appendRows } from "../../src/engine/formats/abi-toml/edit.js";
import { formatAbiId } from "../../src/engine/ledger/abi-id.js";
import { installHooks } from "../support/commands.js";
import { corpusLedger, lacksCorpus } from "../support/corpus.js";
import { LANDING_CASES, LANDINGS } from "../support/landings.js";
import { PATH, version } from "../support/ledger-text.js";
import { Sandbox } from "../support/sandbox.js";

test.skipIf(lacksCorpus).each(LANDING_CASES)(
  "%s, %s the driver, gives the real 857-row ledger",
  async (name, driver) => {
    const repo = Sandbox.repository();
    repo.commit({ [PATH]: corpusLedger(829) });
    repo.git("checkout", "--quiet", "-b", "side");
    for (const [n, row] of version(corpusLedger(857)).ledger.rows.slice(-4).entries()) {
      repo.commit({ [PATH]: appendRows(repo.read(PATH), [{ ...row, abiId: formatAbiId(830 + n) }]) });
    }
    repo.git("checkout", "--quiet", "main");
    repo.commit({ [PATH]: corpusLedger(853) });
    if (driver === "with") await installHooks({ repoRoot: repo.root });

    await LANDINGS[name]?.(repo);
    expect(repo.read(PATH)).toBe(corpusLedger(857));
    expect(repo.json("audit")).toMatchObject({ status: 0, findings: [] });
  },
);
