// Whatever comes from a script enters the page through `make`, as text.

/**
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {Partial<HTMLElementTagNameMap[T]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[T]}
 */
export function make(tag, properties = {}, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children);
    return element;
}

/** @param {string} id @returns {HTMLElement} */
export function find(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * Follows the pointer from a press until it is let go.
 * @param {PointerEvent} press
 * @param {(event: PointerEvent) => void} onMove
 * @param {() => void} onEnd
 * @param {() => void} onEscape Called instead of `onEnd` if Escape is pressed.
 * @returns {void}
 */
export function follow(press, onMove, onEnd = () => {}, onEscape = () => {}) {
    const ending = new AbortController();
    const options = { signal: ending.signal };
    const end = () => {
        ending.abort();
        onEnd();
    };
    addEventListener("pointermove", (event) => event.pointerId === press.pointerId && onMove(event), options);
    addEventListener(
        "keydown",
        (event) => {
            if (event.key !== "Escape") return;
            event.stopPropagation();
            ending.abort();
            onEscape();
        },
        { ...options, capture: true },
    );
    addEventListener("pointerup", end, options);
    addEventListener("pointercancel", end, options);
}

/** @param {number} value @param {number} low @param {number} high @returns {number} */
export function clamp(value, low, high) {
    return Math.min(Math.max(value, low), high);
}

/** Rounds up to 1, 2 or 5 times a power of ten. @param {number} least @returns {number} */
export function roundAbove(least) {
    const power = 10 ** Math.floor(Math.log10(least));
    return power * ([1, 2, 5].find((step) => step * power >= least) ?? 10);
}
