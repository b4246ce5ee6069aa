import fc from "fast-check";
import { expect, test } from "vitest";
import { readToml } from "../../../src/core/document.js";
import { mustValidate } from "../../../src/core/validate.js";
import { readImported } from "../../../src/intrinsics/catalog/llvm/imported.js";
import { definer } from "../../../src/intrinsics/catalog/shard/definition.js";
import { shardSchema } from "../../../src/intrinsics/catalog/shard/schema.js";
import { sharedByAxes } from "../../../src/intrinsics/catalog/shard/sharing.js";
import { type Bindings, Renderer } from "../../../src/intrinsics/catalog/shard/template.js";
import { expandForm } from "../../../src/intrinsics/catalog/shard/variants.js";
import { overlayFiles } from "../../support/catalog.js";

const binding = (value: string) => ({ value, attributes: {} });

test("a shared result is what each variant would get alone, whichever axes a value leads to", () => {
  const axes = { a: ["1", "{b}", "{c}"], b: ["2", "{c}", ""], c: ["3", "4"] };
  const choices = Object.entries(axes).map(([name, values]) =>
    fc.constantFrom(...values.map((value) => [name, binding(value)] as const)),
  );
  const templates = fc.array(fc.constantFrom("{a}", "{.b}", "{c}", "x")).map((parts) => parts.join(""));
  fc.assert(
    fc.property(templates, fc.array(fc.tuple(...choices), { minLength: 20 }), (template, variants) => {
      const alone = (bindings: Bindings) => new Renderer(bindings, {}).render(template);
      const shared = sharedByAxes(alone);
      for (const chosen of variants) expect(shared(new Map(chosen))).toBe(alone(new Map(chosen)));
    }),
    { seed: 20261225 },
  );
});

test("variants that differ only in an axis which was not asked for get the same object", () => {
  const [one, two] = [binding("1"), binding("2")];
  const shared = sharedByAxes((bindings) => [bindings.get("a")?.value]);
  const given = (a: typeof one, b: typeof one) => shared(new Map(Object.entries({ a, b })));
  expect(given(one, one)).toBe(given(one, two));
  expect(given(two, one)).toEqual(["2"]);
});

test.each(["texture", "mbarrier"])("each entry of %s is the same when it is defined by itself", (family) => {
  const files = overlayFiles([family]);
  const imported = readImported(Buffer.from(files["catalog/imported.json"] ?? ""), "imported.json");
  const shard = mustValidate(readToml(Buffer.from(files[`catalog/overlay/${family}.toml`] ?? ""), family), shardSchema);
  const source = { path: family, line: () => 1 };
  const facts = { imported, family, layoutSpecs: shard.layout };
  const variants = (shard.form ?? []).flatMap((form) => expandForm(form, shard));
  const definers = new Map(variants.map(({ fields }) => [fields, definer(fields, facts, source)]));
  expect(definers.size).toBeLessThan(variants.length);
  for (const { fields, bindings } of variants) {
    expect(definers.get(fields)?.(bindings)).toEqual(definer(fields, facts, source)(bindings));
  }
});
