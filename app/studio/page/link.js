// The connection to the studio.

/** The last message on each topic. @type {Partial<Topics>} */
export const latest = {};
const listeners = new EventTarget();
const socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
socket.binaryType = "arraybuffer";

/** Milliseconds that a gesture waits for a picture before it sends its next update. */
const patience = 400;
/** @type {Order | null} */
let held = null;
let timer = 0;
/** @type {Order | null} */
let closing = null;
let closingTimer = 0;
let decoding = Promise.resolve();

/** @template {keyof Topics} T @param {T} topic @param {(message: Topics[T]) => void} listener @returns {void} */
export function on(topic, listener) {
    listeners.addEventListener(topic, () => listener(/** @type {Topics[T]} */ (latest[topic])));
}

/** @template {keyof Topics} T @param {T} topic @param {Topics[T]} message @returns {void} */
function deliver(topic, message) {
    latest[topic] = message;
    listeners.dispatchEvent(new Event(topic));
}

/** @param {Order} order @returns {void} */
export function send(order) {
    if (order.do !== "steer") sendClosing();
    const orders = held ? [held, order] : [order];
    held = null;
    if (socket.readyState === WebSocket.OPEN) orders.forEach((one) => socket.send(JSON.stringify(one)));
}

/** @returns {void} */
function sendClosing() {
    clearTimeout(closingTimer);
    const order = closing;
    closing = null;
    if (order) send(order);
}

/** Ends a gesture that has no end of its own: after a pause, or before anything else. @param {Order} order @returns {void} */
export function closeSoon(order) {
    closing = order;
    clearTimeout(closingTimer);
    closingTimer = setTimeout(sendClosing, 350);
}

/** @returns {void} */
function release() {
    clearTimeout(timer);
    timer = 0;
    const order = held;
    held = null;
    if (order) sendPaced(order);
}

/**
 * Sends no faster than pictures come back, so that a slow link never falls behind the pointer.
 * @param {Order} order
 * @param {(earlier: Order) => Order} merge What to send in place of this and a held one of its kind.
 * @returns {void}
 */
export function sendPaced(order, merge = () => order) {
    if (timer && (!held || held.do === order.do)) {
        held = held ? merge(held) : order;
        return;
    }
    send(order);
    clearTimeout(timer);
    timer = setTimeout(release, patience);
}

/** @param {ArrayBuffer} buffer A line of JSON, then an image. @returns {Promise<void>} */
async function takePicture(buffer) {
    const bytes = new Uint8Array(buffer);
    const end = bytes.indexOf(10);
    const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
    const image = await createImageBitmap(new Blob([bytes.subarray(end + 1)]), {
        colorSpaceConversion: "none",
    });
    deliver("picture", { ...header, image });
    image.close();
}

socket.onopen = () => deliver("connection", { is_open: true });
socket.onclose = () => deliver("connection", { is_open: false });
socket.addEventListener("message", ({ data }) => {
    if (typeof data === "string") {
        const message = JSON.parse(data);
        return deliver(message.topic, message);
    }
    release();
    decoding = decoding.then(() => takePicture(data)).catch(reportError);
});
