// What is drawn over the picture: the lights, and the selected actor's box and axes.
import { clamp, find } from "./dom.js";
import { latest, on } from "./link.js";

const axisColors = ["#f0524a", "#58c35b", "#4c8ff0"];
const axisPixels = 64;

/** @param {string} tag @param {Record<string, string | number>} attributes @returns {SVGElement} */
function shape(tag, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    return element;
}

/**
 * A point's position in pixels, and a pixel's size in scene units there. Null behind the camera.
 * @param {View} view
 * @param {number[]} point
 * @returns {{ x: number, y: number, pixel: number } | null}
 */
function project(view, point) {
    const [right, up, back] = view.axes.map((axis) =>
        axis.reduce((sum, part, i) => sum + part * (point[i] - view.position[i]), 0),
    );
    if (!view.is_orthographic && !(back < 0)) return null;
    const { clientWidth, clientHeight } = find("frame");
    const [left, top, width, height] = view.area;
    const pixel =
        (2 * view.half_height * (view.is_orthographic ? 1 : -back / view.distance)) / (height * clientHeight);
    return {
        x: (left + width / 2) * clientWidth + right / pixel,
        y: (top + height / 2) * clientHeight - up / pixel,
        pixel,
    };
}

/** Draws only a box's corners. @param {View} view @param {[Point, Point]} box @returns {SVGElement} */
function boxOf(view, box) {
    let path = "";
    for (let corner = 0; corner < 8; corner++) {
        const point = [0, 1, 2].map((i) => box[(corner >> i) & 1][i]);
        for (let axis = 0; axis < 3; axis++) {
            const along = point.map((part, i) =>
                i === axis ? 0.6 * part + 0.2 * (box[0][i] + box[1][i]) : part,
            );
            const [from, to] = [project(view, point), project(view, along)];
            if (from && to) path += `M${from.x} ${from.y}L${to.x} ${to.y}`;
        }
    }
    return shape("path", { class: "box", d: path });
}

/** @param {View} view @param {Handle} handle @returns {SVGElement[]} */
function shapesOf(view, handle) {
    const seen = project(view, handle.point);
    if (!seen) return [];
    // A light outside the picture is drawn at its edge.
    const x = clamp(seen.x, 12, find("frame").clientWidth - 12);
    const y = clamp(seen.y, 12, find("frame").clientHeight - 12);
    const shapes = handle.box ? [boxOf(view, handle.box)] : [];
    const hasAxes = handle.has_axes && handle.id === latest.inspector?.object?.id;
    for (const [axis, color] of hasAxes ? axisColors.entries() : []) {
        const tip = project(
            view,
            handle.point.map((part, i) => part + (i === axis ? axisPixels * seen.pixel : 0)),
        );
        if (!tip || Math.hypot(tip.x - seen.x, tip.y - seen.y) < 14) continue;
        const [cx, cy] = [x + tip.x - seen.x, y + tip.y - seen.y];
        const grip = shape("circle", {
            class: "grip",
            cx,
            cy,
            r: 6.5,
            "data-id": handle.id,
            "data-axis": axis,
        });
        grip.style.fill = color;
        shapes.push(shape("line", { class: "axis", x1: x, y1: y, x2: cx, y2: cy, stroke: color }), grip);
    }
    shapes.push(
        shape("circle", {
            class: handle.is_light ? "grip light" : "grip",
            cx: x,
            cy: y,
            r: 7.5,
            "data-id": handle.id,
        }),
    );
    if (handle.is_light) {
        const isRight = x > find("frame").clientWidth / 2;
        const label = shape("text", {
            x: x + (isRight ? -12 : 12),
            y: y + 4,
            "text-anchor": isRight ? "end" : "start",
        });
        label.textContent = handle.label;
        shapes.push(label);
    }
    return shapes;
}

/** @returns {void} */
export function drawHandles() {
    const { picture, handles } = latest;
    const view = picture?.view;
    const shown =
        view && handles?.frame === picture.frame
            ? handles.handles.flatMap((handle) => shapesOf(view, handle))
            : [];
    find("handles").replaceChildren(...shown);
}

on("handles", drawHandles);
on("inspector", drawHandles);
