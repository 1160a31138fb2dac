// The picture, and the pointer in it.
import { find, follow } from "./dom.js";
import { drawHandles } from "./handles.js";
import { closeSoon, latest, on, send, sendPaced } from "./link.js";
import { pause } from "./timeline.js";
import { activeKeymaps, chosen, mode } from "./tools.js";

const frame = find("frame");
const canvas = /** @type {HTMLCanvasElement} */ (find("picture"));
/** A drag of fewer pixels than this counts as a click. */
const slack = 4;
/** The active pane's left, top, width and height, as fractions of the frame. */
let area = [0, 0, 1, 1];

/** @returns {void} */
function fit() {
    const { width = 16, height = 9, frames = 0 } = latest.film ?? {};
    const margin = 10;
    const room = {
        width: find("stage").clientWidth - 2 * margin,
        height: find("stage").clientHeight - margin - 24,
    };
    const scale = Math.max(Math.min(room.width / width, room.height / height), 0);
    frame.hidden = frames === 0;
    Object.assign(frame.style, {
        width: `${Math.round(width * scale)}px`,
        height: `${Math.round(height * scale)}px`,
        left: `${Math.round(margin + (room.width - width * scale) / 2)}px`,
        top: `${Math.round(margin + (room.height - height * scale) / 2)}px`,
    });
    drawHandles();
}

/** Offset from the pane's centre, in pane heights. @param {MouseEvent} event @returns {[number, number]} */
function placeOf(event) {
    const box = frame.getBoundingClientRect();
    const [left, top, width, height] = area;
    return [
        (event.clientX - box.left - (left + width / 2) * box.width) / (height * box.height),
        (event.clientY - box.top - (top + height / 2) * box.height) / (height * box.height),
    ];
}

/** @param {Order} order @param {string} field A motion, which adds up while the order is held. @returns {void} */
function sendMotion(order, field) {
    const motion = /** @param {Order} one */ (one) => /** @type {number[]} */ (one[field] ?? [0, 0]);
    sendPaced(order, (earlier) => ({
        ...earlier,
        [field]: motion(order).map((part, i) => part + motion(earlier)[i]),
    }));
}

/** Whether the pointer is in a scene, which is then the one to work in. @param {MouseEvent} event @returns {boolean} */
function enterPane(event) {
    const box = frame.getBoundingClientRect();
    const [x, y] = [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
    const areas = latest.picture?.areas ?? [];
    const place = areas.findLastIndex(
        ([left, top, width, height]) => x >= left && x <= left + width && y >= top && y <= top + height,
    );
    if (place < 0) return false;
    area = areas[place];
    if (String(area) !== String(latest.picture?.view?.area)) send({ do: "pane", place });
    return true;
}

/** @returns {void} */
function endSteering() {
    if (!chosen.looksFreely) send({ do: "keep_view" });
}

/**
 * @typedef {{ move: (step: number[], total: number[]) => void, end: (total: number[]) => void }} Gesture
 * @param {PointerEvent} press
 * @param {DOMStringMap} grip The data attributes of the handle under the pointer.
 * @returns {Gesture}
 */
function beginGesture(press, grip) {
    const slides = press.button !== 0 || press.shiftKey;
    if (!slides && (grip.id || (chosen.tool.isOwn && chosen.tool.name === "Move"))) {
        const axis = Number(grip.axis ?? -1);
        pause();
        send(grip.id ? { do: "select", id: grip.id } : { do: "click", at: placeOf(press) });
        return {
            move: (_, by) => sendPaced({ do: "move", by, axis, done: false }),
            end: (by) => send({ do: "move", by, axis, done: true }),
        };
    }
    if (!slides && activeKeymaps().some((keymap) => keymap.has_drag)) {
        pause();
        return {
            move: (by) => sendMotion({ do: "act", by, mode: mode(), done: false }, "by"),
            end: () => send({ do: "act", mode: mode(), done: true }),
        };
    }
    const field = slides ? "slide" : "turn";
    if (!chosen.looksFreely) pause();
    return { move: (step) => sendMotion({ do: "steer", [field]: step }, field), end: endSteering };
}

/** @param {PointerEvent} press @param {DOMStringMap} grip @returns {void} */
function click(press, grip) {
    if (press.button !== 0) return;
    if (grip.id) send({ do: "select", id: grip.id });
    else if (activeKeymaps().some((keymap) => keymap.has_click))
        send({ do: "act", at: placeOf(press), mode: mode() });
    else send({ do: "click", at: placeOf(press) });
}

frame.addEventListener("pointerdown", (press) => {
    if (!enterPane(press)) return;
    const grip = { .../** @type {HTMLElement} */ (press.target).dataset };
    const start = placeOf(press);
    let total = [0, 0];
    /** @type {Gesture | null} */
    let gesture = null;
    follow(
        press,
        (event) => {
            if (!gesture && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) < slack)
                return;
            gesture ??= beginGesture(press, grip);
            const before = total;
            total = placeOf(event).map((part, i) => part - start[i]);
            gesture.move(
                total.map((part, i) => part - before[i]),
                total,
            );
        },
        () => (gesture ? gesture.end(total) : click(press, grip)),
        () => send({ do: "reset_view" }),
    );
});
frame.addEventListener("contextmenu", (event) => event.preventDefault());
frame.addEventListener(
    "wheel",
    (event) => {
        event.preventDefault();
        if (!enterPane(event)) return;
        if (!chosen.looksFreely) pause();
        const zoom = -event.deltaY / (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 120 : 3);
        sendPaced({ do: "steer", zoom }, (earlier) => ({
            ...earlier,
            zoom: zoom + Number(earlier.zoom ?? 0),
        }));
        if (!chosen.looksFreely) closeSoon({ do: "keep_view" });
    },
    { passive: false },
);

on("picture", ({ image, is_draft, is_less_than_film, frame: number }) => {
    Object.assign(canvas, { width: image.width, height: image.height });
    canvas.getContext("2d")?.drawImage(image, 0, 0);
    Object.assign(canvas.dataset, { frame: number, quality: is_draft ? "draft" : "refined" });
    const quality = is_draft
        ? "draft"
        : is_less_than_film
          ? "standard quality; the film is final"
          : "as in the film";
    find("quality").textContent =
        `${chosen.looksFreely ? "free look" : quality} · ${image.width}×${image.height}`;
    drawHandles();
});
on("film", fit);
new ResizeObserver(fit).observe(find("stage"));
