// The tree of objects.
import { find, make } from "./dom.js";
import { latest, on, send } from "./link.js";

const filter = /** @type {HTMLInputElement} */ (find("filter"));
const variables = {
    title: "Script",
    count: 1,
    entries: [{ id: "#variables", label: "Variables", class: "let", depth: 0, is_off: false }],
};
let marked = "";

/** @param {TreeEntry} entry @returns {HTMLElement} */
function itemOf(entry) {
    const item = make(
        "button",
        { className: entry.is_off ? "item off" : "item", title: entry.label },
        make("span", {}, entry.label),
        make("small", {}, entry.depth > 0 && entry.class === "ACTOR" ? "" : entry.class),
    );
    // On the press, since the tree may be drawn anew before the button is let go.
    item.onpointerdown = item.onclick = () => send({ do: "select", id: entry.id });
    item.dataset.id = entry.id;
    item.style.paddingLeft = `${12 + 8 * Math.min(entry.depth, 8)}px`;
    return item;
}

/** @returns {void} */
function markSelection() {
    const id = latest.inspector?.object?.id ?? "";
    for (const item of find("tree").querySelectorAll("button")) {
        item.ariaCurrent = String(item.dataset.id === id);
        if (item.dataset.id === id && id !== marked) item.scrollIntoView({ block: "nearest" });
    }
    marked = id;
}

/** @returns {void} */
function draw() {
    const wanted = filter.value.trim().toLowerCase();
    find("tree").replaceChildren(
        ...[...(latest.objects?.groups ?? []), variables].flatMap(({ title, count, entries }) => {
            const items = entries
                .filter((entry) => `${entry.label} ${entry.class}`.toLowerCase().includes(wanted))
                .map(itemOf);
            if (count > entries.length)
                items.push(make("p", { className: "aside" }, `and ${count - entries.length} more`));
            return items.length ? [make("h2", {}, title), ...items] : [];
        }),
    );
    markSelection();
}

filter.oninput = draw;
on("objects", draw);
on("inspector", markSelection);
