// What dragging in the picture does: the studio's own tools, and the modes of the script's KEYMAPs.
import { find, make } from "./dom.js";
import { latest, on, send } from "./link.js";

/** @typedef {{ name: string, key: string, hint: string, isOwn?: boolean }} Tool */

/** @type {Tool[]} */
const ownTools = [
    {
        name: "Orbit",
        key: "o",
        isOwn: true,
        hint: "Drag to orbit · Shift-drag to pan · scroll to zoom · click to select",
    },
    {
        name: "Move",
        key: "m",
        isOwn: true,
        hint: "Drag an actor or a light to move it · Shift-drag to pan · scroll to zoom",
    },
];
let tools = ownTools;
let shown = "";

export const chosen = { tool: ownTools[0], looksFreely: false };

/** The script's mode, if one is chosen. @returns {string} */
export function mode() {
    return chosen.tool.isOwn ? "" : chosen.tool.name;
}

/** @returns {Keymap[]} */
export function activeKeymaps() {
    return (latest.controls?.keymaps ?? []).filter((keymap) => !keymap.mode || keymap.mode === mode());
}

/** @param {Tool} tool @returns {void} */
function choose(tool) {
    chosen.tool = tool;
    find("tools").replaceChildren(
        ...tools.map((one) =>
            make(
                "button",
                {
                    ariaPressed: String(one === tool),
                    title: one.key ? `Key: ${one.key}` : "",
                    onclick: () => choose(one),
                },
                one.name,
            ),
        ),
    );
    const keys = activeKeymaps()
        .flatMap((keymap) => keymap.keys)
        .map((key) => `${key.name}: ${key.message || "an action"}`);
    find("hint").textContent = [tool.hint, ...keys].filter(Boolean).join(" · ");
}

/** @returns {void} */
function toggleFreeLook() {
    chosen.looksFreely = !chosen.looksFreely;
    find("free-look").ariaPressed = String(chosen.looksFreely);
    find("keep-view").hidden = !chosen.looksFreely;
    if (!chosen.looksFreely) send({ do: "reset_view" });
}

/** Whether the key was the script's, or a tool's. @param {string} key @returns {boolean} */
export function pressKey(key) {
    const tool = tools.findLast((one) => one.key === key);
    if (activeKeymaps().some((keymap) => keymap.keys.some((one) => one.name === key)))
        send({ do: "act", key, mode: mode() });
    else if (tool) choose(tool);
    else if (key === "f") toggleFreeLook();
    else return false;
    return true;
}

on("controls", ({ keymaps }) => {
    if (shown === JSON.stringify(keymaps)) return;
    shown = JSON.stringify(keymaps);
    const modes = [...new Set(keymaps.map((keymap) => keymap.mode).filter(Boolean))];
    tools = [
        ...ownTools,
        ...modes.map((name) => ({
            name,
            key: keymaps.find((keymap) => keymap.mode === name && keymap.shortcut)?.shortcut ?? "",
            hint: "",
        })),
    ];
    choose(tools.find((one) => one.name === chosen.tool.name && one.isOwn === chosen.tool.isOwn) ?? tools[0]);
});
on("connection", ({ is_open }) => is_open && send({ do: "reset_view" }));
find("free-look").onclick = toggleFreeLook;
find("keep-view").onclick = () => {
    send({ do: "keep_view" });
    toggleFreeLook();
};
choose(chosen.tool);
