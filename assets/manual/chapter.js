// A chapter's table lists only the operations that the filters allow, and counts the variants that they do.
(() => {
  const { manual } = globalThis;
  const { root } = document.documentElement.dataset;
  const links = [...document.querySelectorAll("article td:first-child > a")];
  const operations = links.map((link) => ({ href: link.href, row: link.closest("tr") }));
  const status = manual.element("p", { className: "narrowed", role: "status", hidden: true });
  operations[0]?.row.closest(".scroll").before(status);

  addEventListener("manual:change", () => {
    const { index, runs, filters } = manual;
    if (!index) return;
    const hrefs = index.operations.map(({ path }) => new URL(`${root}${path}.html`, location.href).href);
    for (const { href, row } of operations) {
      const position = hrefs.indexOf(href);
      if (position === -1) continue;
      const variants = index.entries.filter(({ operation }) => operation === position);
      const left = variants.filter(runs).length;
      row.hidden = left === 0;
      row.lastElementChild.textContent = left === variants.length ? left : `${left} of ${variants.length}`;
    }
    const left = operations.filter(({ row }) => !row.hidden).length;
    status.textContent = `${left || "None"} of ${operations.length} operations for ${filters()}.`;
    status.hidden = !filters();
  });
})();
