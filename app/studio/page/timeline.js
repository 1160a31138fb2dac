// Playing and scrubbing, and the lanes of the cues.
import { clamp, find, follow, make, roundAbove } from "./dom.js";
import { latest, on, send, sendPaced } from "./link.js";

let frame = 0;
let direction = 0;
let soughtAt = -Infinity;
let animation = 0;

const frames = () => latest.film?.frames ?? 0;
const fps = () => latest.film?.fps ?? 24;
const share = /** @param {number} number */ (number) => `${(100 * number) / Math.max(frames(), 1)}%`;

/** @returns {void} */
function showTime() {
    find("tracks").style.setProperty("--playhead", share(frame));
    find("clock").textContent = frames()
        ? `${(frame / fps()).toFixed(2)} s of ${(frames() / fps()).toFixed(2)} · frame ${frame}`
        : "";
    Object.assign(find("ruler"), { ariaValueNow: frame, ariaValueMax: frames() - 1 });
    find("forward").ariaPressed = String(direction > 0);
    find("backward").ariaPressed = String(direction < 0);
}

/** @param {number} number @returns {void} */
function seek(number) {
    frame = clamp(Math.round(number), 0, Math.max(frames() - 1, 0));
    soughtAt = performance.now();
    sendPaced({ do: "seek", frame, is_playing: direction !== 0 });
    showTime();
}

/** @returns {void} */
export function pause() {
    if (direction === 0) return;
    direction = 0;
    cancelAnimationFrame(animation);
    seek(frame);
}

/** @param {number} number @returns {void} */
export function goTo(number) {
    pause();
    seek(number);
}

/** @param {number} count @returns {void} */
export function step(count) {
    goTo(frame + count);
}

/** Toggles playing in a direction, skipping frames to keep time. @param {number} way @returns {void} */
export function play(way) {
    const wasPlaying = direction === way;
    pause();
    if (wasPlaying || frames() < 2) return;
    direction = way;
    const [began, first] = [performance.now(), frame];
    const advance = () => {
        const passed = Math.floor(((performance.now() - began) / 1000) * fps()) % frames();
        const due = (first + way * passed + frames()) % frames();
        if (due !== frame) seek(due);
        animation = requestAnimationFrame(advance);
    };
    advance();
    showTime();
}

/** @param {string} className @param {number} number @param {string} text @returns {HTMLElement} */
function mark(className, number, text = "") {
    const element = make("span", { className }, text);
    element.style.left = share(number);

    return element;
}

/** @returns {void} */
function drawRuler() {
    const seconds = frames() / fps();
    const width = find("ruler").clientWidth;
    const every = roundAbove((seconds * 70) / width);
    const ticks = [];
    for (let i = 0; every > 0 && i * every < seconds * (1 - 36 / width); i++) {
        ticks.push(mark("tick", i * every * fps(), `${Number((i * every).toPrecision(6))} s`));
    }
    find("ruler").replaceChildren(...ticks);
}

/** @param {PointerEvent} event @returns {number} */
function frameAt(event) {
    const box = find("ruler").getBoundingClientRect();
    return clamp(Math.round(((event.clientX - box.left) / box.width) * frames()), 0, frames() - 1);
}

/** @param {Lane} lane @param {number} number @returns {HTMLElement} */
function keyOf(lane, number) {
    const key = Object.assign(mark("key", number), { title: "Drag to another time; right-click to remove" });
    key.addEventListener("contextmenu", (event) => {
        event.preventDefault();
        goTo(number);
        send({ do: "shift_key", id: lane.id });
    });
    key.addEventListener("pointerdown", (press) => {
        press.stopPropagation();
        if (press.button !== 0) return;
        goTo(number);
        let moved = number;
        const putBack = () => (key.style.left = share(number));
        follow(
            press,
            (event) => {
                moved = Math.abs(event.clientX - press.clientX) < 4 ? number : frameAt(event);
                key.style.left = share(moved);
            },
            () => {
                putBack();
                if (moved === number) return;
                send({ do: "shift_key", id: lane.id, frames: moved - number });
                goTo(moved);
            },
            putBack,
        );
    });
    return key;
}

/** @param {Lane} lane @returns {HTMLElement} */
function laneOf(lane) {
    const bars = lane.bars.map(([first, last]) => {
        const bar = mark("stretch", first);
        bar.style.width = share(last - first + 1);
        return bar;
    });
    const select = () => {
        if (!lane.bars.some(([first, last]) => first <= frame && frame <= last)) goTo(lane.bars[0][0]);
        send({ do: "select", id: lane.id });
    };
    return make(
        "div",
        { className: "lane" },
        make("button", { className: "plain", title: lane.label, onclick: select }, lane.label),
        make("div", { className: "track" }, ...bars, ...lane.keys.map((key) => keyOf(lane, key))),
    );
}

find("tracks").onpointerdown = (press) => {
    const target = /** @type {HTMLElement} */ (press.target);
    if (!target.closest(".track")) return;
    const scrub = /** @param {PointerEvent} event */ (event) => goTo(frameAt(event));
    scrub(press);
    follow(press, scrub);
};
find("first").onclick = () => goTo(0);
find("last").onclick = () => goTo(Infinity);
find("forward").onclick = () => play(1);
find("backward").onclick = () => play(-1);

on("film", ({ lanes }) => {
    frame = clamp(frame, 0, Math.max(frames() - 1, 0));
    find("lanes").replaceChildren(...lanes.map(laneOf));
    drawRuler();
    showTime();
});
// Another page may have changed the current frame.
on("picture", (picture) => {
    if (performance.now() - soughtAt < 5000 || direction !== 0) return;
    frame = picture.frame;
    showTime();
});
on("connection", pause);
addEventListener("pagehide", () => direction !== 0 && send({ do: "seek", frame }));
new ResizeObserver(drawRuler).observe(find("ruler"));
