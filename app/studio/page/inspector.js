// The selected object's slots, and the script's own panels.
import { find, make } from "./dom.js";
import { fieldsFor } from "./fields.js";
import { latest, on, send } from "./link.js";

/** @typedef {{ element: HTMLElement, show: (control: Control) => void }} Row */

/** Reused, so that no row is replaced while in use. @type {WeakMap<Element, Row & { shape: string }>} */
const rows = new WeakMap();

/** @param {Control} first @returns {Row} */
function rowOf(first) {
    const wide = /** @param {Node | string} content */ (content) => ({
        element: make("div", { className: `row wide ${first.kind}` }, content),
        show() {},
    });
    if (first.kind === "heading") return wide(make("h2", {}, first.label));
    if (first.kind === "fault") return wide(`${first.label}: ${first.text}`);
    if (first.kind === "button")
        return wide(
            make("button", { onclick: () => send({ do: "act", id: first.id, row: first.row }) }, first.label),
        );

    const fields = fieldsFor(first);
    const inputs = /** @type {HTMLInputElement[]} */ (
        fields.elements.filter((element) => element.matches("input, select"))
    );
    for (const input of inputs) input.ariaLabel = first.label;
    const key = make("button", {
        className: "plain diamond",
        title: "Set a key at this time",
        ariaLabel: `Set a key for ${first.label}`,
        onclick: () => send({ do: "key", id: first.id, slot: first.slot }),
    });
    const note = make("small");
    const help = `${first.slot}${first.unit ? `, in ${first.unit}` : ""}\n${first.help ?? ""}`;
    const element = make(
        "div",
        { className: "row" },
        make("label", { title: help, onclick: () => inputs[0].focus() }, first.label),
        make("div", { className: "fields" }, ...fields.elements),
        key,
        note,
    );
    element.dataset.slot = first.slot;
    const show = /** @param {Control} control */ (control) => {
        fields.show(control);
        element.classList.toggle("set", control.is_set === true);
        // A camera can be aimed while a cue moves it.
        const isAimed =
            latest.inspector?.object?.class === "CAMERA" &&
            control.kind === "vector" &&
            control.driver !== "a rule";
        for (const input of inputs)
            input.disabled = control.is_fixed === true || (Boolean(control.driver) && !isAimed);
        note.textContent = control.driver ? `set by ${control.driver.replaceAll("`", "")}` : "";
        key.textContent = control.has_keys ? "◆" : "◇";
        key.classList.toggle("keyed", control.has_keys === true);
        key.hidden =
            Boolean(control.driver || control.is_fixed) ||
            control.id === "#variables" ||
            control.kind === "expression";
    };
    return { element, show };
}

/** @param {Element} list @param {Control[]} controls @returns {void} */
function showRows(list, controls) {
    controls.forEach((control, i) => {
        const { kind, id, slot, component, label, choices, value } = control;
        const shape = JSON.stringify([
            kind,
            id,
            slot,
            component,
            label,
            choices,
            Array.isArray(value) && value.length,
            kind === "fault" && control.text,
        ]);
        const old = list.children[i];
        let row = old && rows.get(old);
        if (row?.shape !== shape) {
            row = { ...rowOf(control), shape };
            rows.set(row.element, row);
            if (old) old.replaceWith(row.element);
            else list.append(row.element);
        }
        row.show(control);
    });
    while (list.children.length > controls.length) list.lastElementChild?.remove();
}

const [title, summary, slots] = [make("h3"), make("p", { className: "aside" }), make("div")];
find("inspector").append(title, summary, slots);

/** Values that are not yet those of the picture are dimmed. @returns {void} */
function showLag() {
    find("inspector").classList.toggle("behind", latest.inspector?.frame !== latest.picture?.frame);
}

on("inspector", ({ object }) => {
    title.replaceChildren(
        object?.label ?? "Nothing is selected",
        make("small", {}, object ? object.class : ""),
    );
    summary.textContent = object?.help ?? "Click an actor in the picture, or anything in the list.";
    showRows(slots, object?.controls ?? []);
    showLag();
});
on("picture", showLag);
on("controls", ({ panels }) => {
    const holder = find("panels");
    while (holder.children.length > panels.length) holder.lastElementChild?.remove();
    panels.forEach((panel, i) => {
        const section =
            holder.children[i] ?? holder.appendChild(make("section", {}, make("h3"), make("div")));
        section.children[0].textContent = panel.title;
        showRows(section.children[1], panel.controls);
    });
});
