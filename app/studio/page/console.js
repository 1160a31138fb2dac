// The log, and the line to type statements in.
import { clamp, find, make } from "./dom.js";
import { on, send } from "./link.js";
import { pause } from "./timeline.js";

const log = find("log");
const input = /** @type {HTMLInputElement} */ (find("say"));
/** @type {string[]} */
const history = [];
let recalled = 0;
let lastShown = 0;

on("log", ({ lines }) => {
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 30;
    log.append(
        ...lines
            .filter(({ number }) => number > lastShown)
            .map(({ kind, text }) => make("div", { className: kind }, text)),
    );
    lastShown = lines.at(-1)?.number ?? 0;
    while (log.children.length > lines.length) log.firstElementChild?.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
});

input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && input.value.trim() && !event.isComposing) {
        pause();
        send({ do: "say", text: input.value });
        recalled = history.push(input.value);
        input.value = "";
        log.scrollTop = log.scrollHeight;
    } else if (event.key === "ArrowUp" || event.key === "ArrowDown") {
        event.preventDefault();
        recalled = clamp(recalled + (event.key === "ArrowUp" ? -1 : 1), 0, history.length);
        input.value = history[recalled] ?? "";
    } else if (event.key === "Escape") {
        input.blur();
    }
});
