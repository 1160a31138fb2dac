// The bar at the top, what is announced over the picture, and the keyboard.
import "./console.js";
import { find } from "./dom.js";
import "./inspector.js";
import { latest, on, send } from "./link.js";
import "./script_view.js";
import { goTo, pause, play, step } from "./timeline.js";
import { pressKey } from "./tools.js";
import "./tree.js";
import "./viewport.js";

let openedAt = 0;
let newsTimer = 0;
let slowTimer = 0;

/** @param {string} text @param {boolean} isBad @returns {void} */
function showStatus(text, isBad = false) {
    Object.assign(find("status"), { textContent: text, className: isBad ? "bad" : "" });
}

/** @returns {void} */
function showState() {
    const { state, film } = latest;
    if (!state) return;
    find("undo").toggleAttribute("disabled", !state.can_undo);
    find("redo").toggleAttribute("disabled", !state.can_redo);
    Object.assign(find("error"), { hidden: !state.error, textContent: state.error?.report ?? "" });
    Object.assign(find("empty"), {
        hidden: Boolean(film?.frames || state.error),
        textContent: state.is_shooting
            ? "Running the script…"
            : "No scene was started. End the script with  SCENE new: film start!;",
    });
    clearTimeout(slowTimer);
    find("stop").hidden = true;
    showStatus(
        state.error ? `The script has an error${film?.frames ? "; this is its last good picture" : ""}` : "",
        true,
    );
    if (state.is_shooting) {
        slowTimer = setTimeout(() => {
            showStatus("Running the script…");
            find("stop").hidden = false;
        }, 300);
    }
}

/** @returns {void} */
function setKey() {
    pause();
    send({ do: "key" });
}

on("state", showState);
on("film", ({ name }) => {
    find("name").textContent = find("name").title = name;
    document.title = `${name.split("/").at(-1)} · OSCAR studio`;
    showState();
});
on("connection", ({ is_open }) => {
    openedAt = performance.now();
    document.body.classList.toggle("offline", !is_open);
    if (!is_open) showStatus("The studio has ended, or the connection was lost. Reload to try again.", true);
});
on("news", ({ kind, text }) => {
    if (performance.now() - openedAt < 200) return; // from before this page
    Object.assign(find("news"), { hidden: false, className: kind, textContent: text });
    clearTimeout(newsTimer);
    newsTimer = setTimeout(() => (find("news").hidden = true), 2500 + 40 * text.length);
});
on("recording", ({ state, text, share }) => {
    const isRunning = state === "running";
    Object.assign(find("progress"), { hidden: !isRunning, value: share });
    Object.assign(find("record"), {
        textContent: isRunning ? "Stop recording" : "Record",
        className: isRunning ? "record running" : "record",
    });
    const lines = text.split("\n");
    Object.assign(find("recorded"), {
        textContent: lines.find((line) => line.includes("error: ")) ?? lines[0],
        title: text,
        className: state === "failed" ? "bad" : "",
    });
});

for (const id of ["undo", "redo", "stop", "run-again", "record"])
    find(id).onclick = () => send({ do: id.replace("-", "_") });
find("key").onclick = setKey;

/** @type {Record<string, (hasShift: boolean) => void>} */
const keys = {
    " ": (hasShift) => play(hasShift ? -1 : 1),
    ArrowLeft: (hasShift) => step(hasShift ? -10 : -1),
    ArrowRight: (hasShift) => step(hasShift ? 10 : 1),
    Home: () => goTo(0),
    End: () => goTo(Infinity),
    Escape: () => send({ do: "select", id: "" }),
    k: setKey,
};

addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (target.matches("input:not([type]), input[type=search]") || event.altKey) return;
    if (event.ctrlKey || event.metaKey) {
        const key = event.key.toLowerCase();
        if (key !== "z" && key !== "y") return;
        send({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
    } else if (
        target.matches("select, input") ||
        (event.key === " " && target.matches("button:focus-visible"))
    ) {
        return;
    } else if (!pressKey(event.key)) {
        if (!Object.hasOwn(keys, event.key)) return;
        keys[event.key](event.shiftKey);
    }
    event.preventDefault();
});
// A clicked control gives up the keyboard focus, so that shortcuts keep working.
addEventListener("pointerup", ({ target }) => {
    const used = /** @type {HTMLElement} */ (target).closest?.("button, [type=checkbox], [type=range]");
    if (used instanceof HTMLElement) setTimeout(() => used.blur());
});
addEventListener("change", ({ target }) => {
    if (target instanceof HTMLElement && target.matches("select:hover, [type=color]")) target.blur();
});
