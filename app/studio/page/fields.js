// The widgets for each kind of value. Each gives its elements, and a function that shows a newer value.
import { clamp, follow, make, roundAbove } from "./dom.js";
import { send, sendPaced } from "./link.js";
import { pause } from "./timeline.js";

/** @typedef {{ elements: HTMLElement[], show: (control: Control) => void }} Fields */

/** Inputs that the user is dragging or typing in, which ignore updates. @type {WeakSet<HTMLElement>} */
const busy = new WeakSet();

const brief = /** @param {number} number */ (number) => String(Number(number.toPrecision(5)));
const inSteps = /** @param {number} number @param {number} step */ (number, step) =>
    Number((Math.round(number / step) * step).toPrecision(10));

/** @param {Control} control @param {Record<string, unknown>} change @param {boolean} done @returns {void} */
function set(control, change, done = true) {
    pause();
    (done ? send : sendPaced)({
        do: "set",
        id: control.id,
        slot: control.slot,
        component: control.component,
        ...change,
        done,
    });
}

/** @param {HTMLInputElement} input @param {string} text @returns {void} */
function put(input, text) {
    input.dataset.shown = text;
    if (!busy.has(input)) input.value = text;
}

/** @param {string} className @param {(text: string) => void} onEnter @returns {HTMLInputElement} */
function box(className, onEnter) {
    const input = make("input", { className, spellcheck: false, autocomplete: "off" });
    input.oninput = () => busy.add(input);
    input.onchange = () => {
        busy.delete(input);
        onEnter(input.value);
    };
    input.onblur = () => {
        busy.delete(input);
        input.value = input.dataset.shown ?? "";
    };
    input.onkeydown = ({ key }) => {
        if (key === "Escape") input.value = input.dataset.shown ?? "";
        if (key === "Escape" || key === "Enter") input.blur();
    };
    return input;
}

/** A number, with a point or a comma, or else an expression. @param {string} text @returns {Record<string, unknown>} */
function typed(text) {
    const value = Number(text.replace(/^(\s*-?\d*),(\d+\s*)$/, "$1.$2"));
    return text.trim() && Number.isFinite(value) ? { value } : { expression: text };
}

/** What the slider covers: the stated range, or else the value with room to move. @param {Control} control @returns {number[]} */
function rangeOf({ range, limits, value, unit, is_whole }) {
    if (range) return range;
    const [low, high] = [limits?.[0] ?? -Infinity, limits?.[1] ?? Infinity];
    if (high - low <= 360) return [low, high];
    const reach = Math.max(
        roundAbove(2 * Math.abs(Number(value)) || 1),
        unit === "degrees" ? 360 : 0,
        is_whole ? 10 : 0,
    );
    return [Math.max(low, Number(value) > 0 && unit !== "degrees" ? 0 : -reach), Math.min(high, reach)];
}

/** @param {Control} first @returns {Fields} */
function numberFields(first) {
    const slider = make("input", { type: "range" });
    const field = box("number", (text) => set(first, typed(text)));
    slider.oninput = () => {
        busy.add(slider);
        field.value = slider.value;
        set(first, { value: slider.valueAsNumber }, false);
    };
    // `change` does not come if the slider is released where it began.
    slider.onchange = slider.onpointerup = () =>
        busy.delete(slider) && set(first, { value: slider.valueAsNumber });
    const show = /** @param {Control} control */ (control) => {
        if (busy.has(slider)) return;
        const value = Number(control.value);
        if (!slider.max || control.range || value < Number(slider.min) || value >= Number(slider.max)) {
            const [low, high] = rangeOf(control);
            const step = Math.max(roundAbove((high - low) / 400), control.is_whole ? 1 : 0);
            const excludesLow = control.limits?.[2] && low === control.limits[0];
            Object.assign(slider, { min: excludesLow ? low + step : low, max: high, step });
        }
        slider.value = String(value);
        put(field, brief(value));
    };
    return { elements: [slider, field], show };
}

/** @param {Control} first @returns {Fields} */
function vectorFields(first) {
    let now = /** @type {number[]} */ (first.value);
    const letters = ["↔↔", "xyz", "wxyz"][now.length - 2];
    const parts = now.map((_, component) => {
        const field = box("part", (text) => set(first, { ...typed(text), component }));
        const pull = make("span", { className: "pull", title: "Drag to change" }, letters[component]);
        pull.onpointerdown = (press) => {
            const start = now[component];
            const size = Math.max(...now.map(Math.abs)) || 1;
            const step = first.unit === "degrees" ? 1 : roundAbove(size / 200);
            let value = start;
            follow(
                press,
                (event) => {
                    if (field.disabled) return;
                    busy.add(field);
                    value = clamp(
                        inSteps(start + (event.clientX - press.clientX) * step, step),
                        first.limits?.[0] ?? -Infinity,
                        first.limits?.[1] ?? Infinity,
                    );
                    field.value = brief(value);
                    set(first, { value, component }, false);
                },
                () => busy.delete(field) && set(first, { value, component }),
                () => busy.delete(field) && send({ do: "reset_view" }),
            );
        };
        return { pull, field };
    });
    const show = /** @param {Control} control */ (control) => {
        now = /** @type {number[]} */ (control.value);
        const noise = 1e-9 * Math.max(...now.map(Math.abs));
        parts.forEach(({ field }, i) =>
            put(
                field,
                Math.abs(now[i]) < noise
                    ? "0"
                    : String(Number(now[i].toPrecision(Math.abs(now[i]) < 1 ? 3 : 4))),
            ),
        );
    };
    return { elements: parts.flatMap(({ pull, field }) => [pull, field]), show };
}

/** @param {Control} first @returns {Fields} */
function colorFields(first) {
    const well = make("input", { type: "color" });
    const field = box("", (text) =>
        set(
            first,
            /^\s*(?!nil\b)#?\w+\s*$/.test(text)
                ? { value: text.trim(), may_be_name: true }
                : { expression: text },
        ),
    );
    well.oninput = () => {
        busy.add(well);
        set(first, { value: well.value }, false);
    };
    well.onchange = well.onblur = () => busy.delete(well) && set(first, { value: well.value });
    const show = /** @param {Control} control */ (control) => {
        put(well, String(control.value));
        put(
            field,
            control.text === "nil" || control.text?.startsWith("((")
                ? control.text.replace(/(\.\d{3})\d+/g, "$1")
                : String(control.value),
        );
    };
    return { elements: [well, field], show };
}

/** @param {Control} first @returns {Fields} */
function flagFields(first) {
    const input = make("input", {
        type: "checkbox",
        role: "switch",
        onchange: () => set(first, { value: input.checked }),
    });
    return { elements: [input], show: (control) => void (input.checked = control.value === true) };
}

/** @param {Control} first @returns {Fields} */
function choiceFields(first) {
    const menu = make(
        "select",
        { onchange: () => set(first, { value: menu.value }) },
        make("option", { value: "", hidden: true }, "none"),
        ...(first.choices ?? []).map((choice) => make("option", { value: choice }, choice)),
    );
    return { elements: [menu], show: (control) => void (menu.value = String(control.value)) };
}

/** @param {Control} first @returns {Fields} */
function textFields(first) {
    const field = box("", (value) => set(first, { value }));
    return { elements: [field], show: (control) => put(field, String(control.value)) };
}

/** @param {Control} first @returns {Fields} */
function expressionFields(first) {
    const field = box("", (expression) => set(first, { expression }));
    const link = make("button", { className: "plain", title: "Select it" }, "→");
    const show = /** @param {Control} control */ (control) => {
        put(field, control.text ?? "");
        field.readOnly = !control.can_type && !control.link;
        link.hidden = !control.link;
        link.onclick = () => send({ do: "select", id: control.link });
    };
    return { elements: [field, link], show };
}

/** @param {Control} control @returns {Fields} */
export function fieldsFor(control) {
    /** @type {Record<string, (first: Control) => Fields>} */
    const makers = {
        number: numberFields,
        vector: vectorFields,
        color: colorFields,
        flag: flagFields,
        choice: choiceFields,
        text: textFields,
    };
    return (makers[control.kind] ?? expressionFields)(control);
}
