// While there is a search, its results stand in place of the article.
(() => {
  const BATCH = 100;
  const { manual } = globalThis;
  const { form, state, isSearching, write, remember, hrefOf, element } = manual;
  const box = form.elements.q;
  const results = document.getElementById("results");
  const [status, remarks, list, more] = results.children;
  const familyOf = ({ operation }) => manual.index.families[manual.index.operations[operation].family];
  const counted = (count) => (count === 1 ? "1 entry" : `${count.toLocaleString("en")} entries`);

  let found = [];
  let words = [];
  /** The GPU that the query names. It stands in for the filter, and becomes the filter when the reader goes on. */
  let gpu;

  function marked(name) {
    const word = words.find((part) => name.toLowerCase().includes(part));
    if (!word) return element("code", {}, name);
    const start = name.toLowerCase().indexOf(word);
    const end = start + word.length;
    return element("code", {}, name.slice(0, start), element("mark", {}, name.slice(start, end)), name.slice(end));
  }

  function item(entry) {
    const { name, aliases, abiId, retired, targets, summary } = entry;
    const explains = (alias) =>
      words.some((word) => alias.toLowerCase().includes(word) && !name.toLowerCase().includes(word));
    const alias = aliases.find(explains);
    const facts = [abiId, retired && "retired", familyOf(entry).title, targets].filter(Boolean).join(" · ");
    const href = gpu ? hrefOf(entry).replace("#", `?target=${encodeURIComponent(gpu.target)}#`) : hrefOf(entry);
    const link = element("a", { href }, marked(name), " ", element("small", {}, facts), element("p", {}, summary));
    if (alias) link.append(element("small", {}, marked(alias)));
    return element("li", {}, link);
  }

  function suggestions(query) {
    const links = manual.matcher.suggest(query).map((q) => element("a", { href: `?${new URLSearchParams({ q })}` }, q));
    return links.length > 0 ? ["Did you mean ", ...links.flatMap((link, n) => [n > 0 ? " or " : "", link]), "?"] : [];
  }

  function remarksOn({ entries, excluded }, query) {
    const hidden = entries.length - found.length;
    const isProduct = gpu && gpu.name !== gpu.target;
    return [
      gpu ? [`Only what runs on ${isProduct ? `${gpu.name}, which is ` : ""}${gpu.target}.`] : [],
      excluded ? [`${excluded.name} is left out of the catalog. ${excluded.reason}`] : [],
      query && hidden > 0 ? [`The filters hide ${counted(hidden)}.`] : [],
      entries.length === 0 && !excluded && !gpu ? suggestions(query) : [],
    ].filter((parts) => parts.length > 0);
  }

  function showUpTo(count) {
    list.append(...found.slice(list.children.length, count).map(item));
    more.hidden = list.children.length >= found.length;
  }

  function show() {
    results.hidden = !isSearching();
    document.querySelector("article").hidden = !results.hidden;
    list.replaceChildren();
    const { matcher } = manual;
    if (!matcher) {
      status.textContent = "Loading the index…";
      more.hidden = true;
    }
    if (results.hidden || !matcher) return;

    const { q = "", family, target, ptx } = state();
    const answer = matcher.search(q);
    gpu = answer.gpu;
    // The operands of a pasted line are no part of any name.
    words = (gpu?.rest ?? q).toLowerCase().match(/,/.test(q) ? /^\S+/ : /\S+/g) ?? [];
    found = answer.entries.filter(
      (entry) => (!family || familyOf(entry).slug === family) && matcher.runs(entry, gpu?.target ?? target, ptx),
    );
    status.textContent = found.length === 0 ? "No entry matches" : counted(found.length);
    remarks.replaceChildren(...remarksOn(answer, q).map((parts) => element("div", {}, ...parts)));
    showUpTo(history.state?.listed ?? BATCH);
  }

  function accept() {
    if (results.hidden || gpu?.rest !== "") return list.querySelector("a")?.click();
    form.elements.target.value = gpu.target;
    box.value = "";
    write();
  }

  /** The GPU and the PTX version stay, unless they are all that there is to clear. */
  function clear() {
    const { q, family } = state();
    for (const field of form.elements) {
      if (!(q || family) || ["q", "family"].includes(field.name)) field.value = "";
    }
    write();
    box.focus();
  }

  addEventListener("manual:change", show);
  form.addEventListener("input", () => results.hidden || scrollTo(0, 0));
  box.addEventListener("focus", () => setTimeout(() => manual.matcher?.prepare()), { once: true });
  more.addEventListener("click", () => {
    showUpTo(list.children.length + BATCH);
    remember({ listed: list.children.length });
  });
  addEventListener("keydown", (event) => {
    const stops = [box, ...list.querySelectorAll("a")];
    const at = stops.indexOf(event.target);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "/" && !event.target.matches("input")) box.select();
    else if (event.key === "Enter" && at === 0) accept();
    else if (step && at !== -1) stops[at + step]?.focus();
    else if (event.key === "Escape" && !results.hidden) clear();
    else return;
    event.preventDefault();
  });
})();
