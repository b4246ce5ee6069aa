// An operation's page shows one variant at a time: the one in the URL's fragment, or else the first in its table.
(() => {
  const MANY = 12;
  const LONG_NAME = 44;
  const { manual } = globalThis;
  const { form, filters, remember, complain, element } = manual;
  const box = document.querySelector(".variants");
  const rows = [...box.querySelectorAll("tbody tr")];
  const cases = [...document.querySelectorAll(".case")];
  /** By anchor. Until the index has loaded, the filters hide nothing. */
  let entries;
  const placeholder = `Narrow these ${rows.length} variants`;
  const input = element("input", { type: "search", className: "narrow", placeholder, ariaLabel: placeholder });
  const status = element("p", { className: "narrowed", role: "status" });
  const shown = element("div", { className: "shown" });

  const textOf = (row, column) => row.querySelector(`td.${column}`)?.textContent ?? "";
  const wanted = () => rows.find((row) => `#${row.id}` === location.hash);
  const runs = (row) => !entries || manual.runs(entries.get(row.id));

  /** With no row, the page shows only what all variants share. */
  function choose(chosen) {
    for (const row of rows) row.classList.toggle("chosen", row === chosen);
    for (const block of cases) block.classList.toggle("chosen", block.dataset.for.split(" ").includes(chosen?.id));
    // The table is one tab stop, and the arrow keys move within it.
    const stop = chosen?.hidden === false ? chosen : rows.find((row) => !row.hidden);
    for (const link of box.querySelectorAll("a")) link.tabIndex = stop?.contains(link) ? 0 : -1;
    shown.hidden = !chosen;
    if (!chosen) return;

    const href = `${document.documentElement.dataset.root}index.html#${chosen.id}`;
    shown.classList.toggle("retired", chosen.classList.contains("retired"));
    shown.replaceChildren(
      ...chosen.querySelector(".name a").cloneNode(true).childNodes,
      element("span", {}, [textOf(chosen, "abi-id"), textOf(chosen, "targets")].filter(Boolean).join(" · ")),
      element("a", { href }, "Permanent link"),
      element("p", {}, ...(chosen.querySelector("td.summary")?.cloneNode(true).childNodes ?? [])),
    );
    if (!runs(chosen)) shown.append(element("p", { className: "warning" }, `It does not run on ${filters()}.`));
  }

  function go(row) {
    if (row) history.replaceState(history.state, "", `#${row.id}`);
    complain([]);
    choose(row);
  }

  /** Hides the rows that the filters or the box rule out, and gives the others, the best match first. */
  function narrow() {
    const text = input.value.trim();
    const { entries: found, exact } = manual.matcher?.search(text, true) ?? { entries: [], exact: 0 };
    const isLine = exact > 0 && /\s/.test(text);
    const byAnchor = new Map(rows.map((row) => [row.id, row]));
    const matching = (isLine ? found.slice(0, exact) : found).flatMap(({ anchor }) => byAnchor.get(anchor) ?? []);
    const words = text.toLowerCase().split(/\s+/);
    const spelling = rows.filter((row) => words.every((word) => row.textContent.toLowerCase().includes(word)));
    const left = new Set([...matching, ...spelling].filter(runs));
    for (const row of rows) row.hidden = !left.has(row);

    const conditions = [text && `matching “${text}”`, entries && filters() && `for ${filters()}`]
      .filter(Boolean)
      .join(" ");
    status.textContent = `${left.size || "None"} of ${rows.length} variants ${conditions}.`;
    status.hidden = !conditions || rows.length === 1;
    box.hidden = rows.length === 1 || left.size === 0;
    return [...left];
  }

  /** A variant that the address names is shown even where the filters hide it, with a warning. */
  function arrive() {
    entries ??= manual.index && new Map(manual.index.entries.map((entry) => [entry.anchor, entry]));
    input.value = history.state?.narrow ?? "";
    const [first = rows[0]] = narrow();
    const isUnknown = location.hash.length > 1 && !document.getElementById(location.hash.slice(1));
    choose(wanted() ?? (isUnknown ? undefined : first));
    if (isUnknown) box.hidden = false;
  }

  function reveal() {
    const row = wanted();
    if (row) box.scrollTop = row.offsetTop - box.clientHeight / 3;
  }

  box.addEventListener("click", (event) => {
    const row = event.target.closest("tbody tr");
    if (!row || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(row);
  });

  box.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const visible = rows.filter((row) => !row.hidden);
    const link = step && visible[visible.indexOf(event.target.closest("tr")) + step]?.querySelector("a");
    if (!link) return;
    event.preventDefault();
    link.focus();
    link.click();
  });

  input.addEventListener("input", () => {
    remember({ narrow: input.value });
    const left = narrow();
    go(left.includes(wanted()) ? wanted() : left[0]);
  });

  form.addEventListener("input", ({ target: field }) => {
    const first = rows.find((row) => !row.hidden);
    if (["target", "ptx"].includes(field.name) && first && wanted()?.hidden) go(first);
  });

  box.classList.toggle(
    "long-names",
    rows.some((row) => textOf(row, "name").length > LONG_NAME),
  );
  // On a phone, a name then breaks between its words.
  for (const code of box.querySelectorAll(".name code")) {
    code.replaceChildren(...code.textContent.split(/(?<=[_.])/).flatMap((word) => [word, element("wbr", {})]));
  }
  box.before(...(rows.length > MANY ? [input] : []), status);
  box.after(shown);
  addEventListener("manual:change", arrive);
  addEventListener("DOMContentLoaded", reveal);
  // The browser scrolls to the fragment until the page has loaded. The padding keeps the title in view meanwhile.
  const { style } = document.documentElement;
  if (wanted()) style.scrollPaddingTop = "90vh";
  addEventListener("load", () =>
    requestAnimationFrame(() => {
      reveal();
      style.scrollPaddingTop = "";
    }),
  );
  addEventListener("hashchange", reveal);
})();
