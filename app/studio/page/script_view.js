// The script's text, with what has just changed, what is selected and what is wrong.
import { find, make } from "./dom.js";
import { latest, on } from "./link.js";

const mostLines = 3000;
const tokens =
    /(?<comment>(?:--|#).*)|(?<string>"(?:\\.|[^"\\])*"|'[^']*')|(?<class>\b[A-Z][A-Z_0-9]+\b)|(?<figure>\b\d+\.?\d*(?:e[-+]?\d+)?)/g;
/** @type {string[]} */
let lines = [];

/** @param {string} line @returns {(Node | string)[]} */
function coloured(line) {
    const parts = [];
    let at = 0;
    for (const match of line.matchAll(tokens)) {
        const className = Object.entries(match.groups ?? {}).find(([, text]) => text)?.[0];
        parts.push(line.slice(at, match.index), make("span", { className }, match[0]));
        at = match.index + match[0].length;
    }
    return [...parts, line.slice(at)];
}

/** @param {Element | null} line @returns {void} */
function reveal(line) {
    if (line instanceof HTMLElement)
        find("lines").scrollTop = line.offsetTop - find("lines").clientHeight / 3;
}

/** @param {string} className @param {number} number From 1; 0 marks no line. @returns {void} */
function markLine(className, number) {
    const [before, now] = [find("lines").querySelector(`.${className}`), find("lines").children[number - 1]];
    if (before === now) return;
    before?.classList.remove(className);
    now?.classList.add(className);
    reveal(now);
}

/** @returns {void} */
function markLines() {
    markLine("chosen", latest.inspector?.object?.line ?? 0);
    markLine("faulty", latest.state?.error?.line ?? 0);
}

on("film", ({ text }) => {
    const now = text.replace(/\r?\n$/, "").split(/\r?\n/, mostLines);
    if (now.join("\n") === lines.join("\n")) return;
    const before = new Set(lines.length ? lines : now);
    lines = now;
    find("lines").replaceChildren(
        ...lines.map((line) =>
            make("li", { className: before.has(line) ? "" : "changed" }, ...coloured(line)),
        ),
    );
    markLines();
    reveal(find("lines").querySelector(".faulty") ?? find("lines").querySelector(".changed"));
});
on("inspector", markLines);
on("state", markLines);
