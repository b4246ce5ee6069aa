// Search and filters. Their state is the URL's query; while there is one, the results stand in place of the article.
(() => {
  const BATCH = 100;
  const { root } = document.documentElement.dataset;
  const form = document.querySelector("form");
  const fields = [...form.elements];
  const results = document.getElementById("results");
  const [status, list, more] = results.children;
  const { pages, claims, families } = globalThis.manualEntries;
  const titles = new Map(families);

  const entries = globalThis.manualEntries.entries.map(
    ([page, anchor, abiId, name, aliases, summary, targets, claim, maximumPtx, retired]) => ({
      href: `${root}${pages[page]}.html#${anchor}`,
      family: pages[page].split("/")[0],
      names: [name, abiId, ...aliases],
      support: claims[claim],
      ...{ anchor, abiId, name, aliases, summary, targets, maximumPtx, retired },
    }),
  );

  /** A permanent link is the first page with an entry's anchor, so it outlives the entry's page and chapter. */
  function followPermanentLink() {
    const entry =
      !document.querySelector(".variants, .index") && entries.find(({ anchor }) => `#${anchor}` === location.hash);
    if (entry) location.replace(entry.href);
  }

  function runs({ support, maximumPtx }, target, ptx) {
    if (!target && !ptx) return true;
    if (ptx && maximumPtx && Number(ptx) > Number(maximumPtx)) return false;
    return support.some(([name, floor]) => (!target || name === target) && (!ptx || floor <= Number(ptx)));
  }

  /** Lower is better: a whole name, the start of one, parts of names, and last the summary. */
  function rank(entry, words) {
    entry.text ??= `\n${entry.names.join("\n")}\n`.toLowerCase();
    const has = (part) => entry.text.includes(part);
    const query = words.join(" ");
    if (words.every(has)) return has(`\n${query}\n`) ? 0 : has(`\n${query}`) ? 1 : 2;
    const summary = entry.summary.toLowerCase();
    return words.every((word) => has(word) || summary.includes(word)) ? 3 : -1;
  }

  function find({ q = "", family, target, ptx }) {
    const words = q.toLowerCase().match(/\S+/g) ?? [];
    const ranked = entries
      .filter((entry) => (!family || entry.family === family) && runs(entry, target, ptx))
      .map((entry) => ({ entry, words, rank: rank(entry, words) }))
      .filter(({ rank }) => rank >= 0)
      .sort((a, b) => a.rank - b.rank);
    return ranked[0]?.rank < 3 ? ranked.filter(({ rank }) => rank < 3) : ranked;
  }

  function element(tag, ...children) {
    const node = document.createElement(tag);
    node.append(...children);
    return node;
  }

  function marked(name, words) {
    const word = words.find((part) => name.toLowerCase().includes(part));
    if (!word) return element("code", name);
    const at = name.toLowerCase().indexOf(word);
    return element(
      "code",
      name.slice(0, at),
      element("mark", name.slice(at, at + word.length)),
      name.slice(at + word.length),
    );
  }

  function item({ entry, words }) {
    const { name, aliases, abiId, retired, family, targets, summary, href } = entry;
    const explains = (alias) =>
      words.some((word) => alias.toLowerCase().includes(word) && !name.toLowerCase().includes(word));
    const alias = aliases.find(explains);
    const facts = [abiId, retired && "retired", titles.get(family), targets].filter(Boolean).join(" · ");
    const link = element("a", marked(name, words), " ", element("small", facts), element("p", summary));
    if (alias) link.append(element("small", marked(alias, words)));
    link.href = href;
    return element("li", link);
  }

  let found = [];
  const state = () => fields.map(({ name, value }) => [name, value]).filter(([, value]) => value.trim() !== "");

  function showMore() {
    list.append(...found.slice(list.children.length, list.children.length + BATCH).map(item));
    more.hidden = list.children.length >= found.length;
  }

  function show() {
    const query = state();
    results.hidden = query.length === 0;
    document.querySelector("article").hidden = !results.hidden;
    found = results.hidden ? [] : find(Object.fromEntries(query));
    const count = found.length.toLocaleString("en");
    status.textContent = found.length === 0 ? "No entry matches" : found.length === 1 ? "1 entry" : `${count} entries`;
    list.replaceChildren();
    showMore();
  }

  function readUrl() {
    const query = new URLSearchParams(location.search);
    for (const field of fields) {
      field.value = query.get(field.name) ?? "";
      if (field.selectedIndex === -1) field.value = "";
    }
    show();
  }

  function changed() {
    const url = new URL(location.href);
    url.search = new URLSearchParams(state());
    history.replaceState(null, "", url);
    show();
    scrollTo(0, 0);
  }

  form.addEventListener("input", changed);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  addEventListener("keydown", (event) => {
    const stops = [fields[0], ...list.querySelectorAll("a")];
    const at = stops.indexOf(event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && !event.target.matches("input")) fields[0].select();
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (step && at !== -1) stops[at + step]?.focus();
    else if (event.key === "Escape" && !results.hidden) {
      form.reset();
      changed();
      fields[0].focus();
    } else return;
    event.preventDefault();
  });
  addEventListener("popstate", readUrl);
  addEventListener("hashchange", followPermanentLink);
  followPermanentLink();
  readUrl();
  const menu = document.querySelector("nav");
  menu.scrollTop = (menu.querySelector("[aria-current]")?.offsetTop ?? 0) - menu.clientHeight / 2;
})();
