// Copies the rows that match the search box from each table's list of IDs.
const MOST_SHOWN = 40;
const box = document.querySelector("search input");
let rows;

function readRows() {
  return [...document.querySelectorAll(".uses > tbody > tr")].map((row) => ({
    row,
    id: row.dataset.id,
    names: [...row.querySelectorAll(".name")].map((name) => name.textContent.toLowerCase()),
  }));
}

/** An ID in any base, or a whole name; failing those, a part of a name. */
function matches(text) {
  const [, sign, digits] = /^(-?)(0x[\da-f]+|0b[01]+|0o[0-7]+|\d+)[ul]*$/.exec(text) ?? [];
  const ids = digits ? [sign + BigInt(digits), `i${digits.padStart(4, "0")}`] : [text];
  rows ??= readRows();
  const exact = rows.filter(({ id, names }) => ids.includes(id) || names.includes(text));
  return exact.length > 0 || digits ? exact : rows.filter(({ names }) => names.some((name) => name.includes(text)));
}

function answer(text) {
  const found = matches(text);
  const copies = new Map();
  for (const { row } of found.slice(0, MOST_SHOWN)) {
    const table = row.closest("table");
    if (!copies.has(table)) {
      const copy = document.createElement("table");
      copy.createCaption().textContent = table.dataset.name;
      copy.append(table.tHead.cloneNode(true), document.createElement("tbody"));
      copies.set(table, copy);
    }
    copies.get(table).tBodies[0].append(row.cloneNode(true));
  }
  const more = found.length > MOST_SHOWN ? `and ${found.length - MOST_SHOWN} more` : "";
  return [...copies.values(), found.length === 0 ? "No table has had such an ID or name." : more];
}

if (box) {
  box.closest("search").hidden = false;
  box.addEventListener("input", () => {
    const text = box.value.trim().toLowerCase();
    document.getElementById("found").replaceChildren(...(text ? answer(text) : []));
  });
}
