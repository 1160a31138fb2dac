// Starts a studio for a test, in a folder of its own, and talks to it as a page would.
const { execFileSync, spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");
const WebSocket = require("ws");

/** Gives what `probe` gives, once that is true. */
async function until(probe) {
    for (const end = Date.now() + 90000; Date.now() < end; await sleep(10)) {
        const found = await probe();
        if (found) return found;
    }
    throw new Error(`never came true: ${probe}`);
}

async function startStudio(script, options = [], files = {}) {
    const folder = fs.mkdtempSync("studio-");
    const file = path.join(folder, "film.osc");
    for (const [name, bytes] of Object.entries({ ...files, "film.osc": script }))
        fs.writeFileSync(path.join(folder, name), bytes);
    const child = spawn("oscar", ["studio", "film.osc", "--listen", "0", ...options], {
        cwd: folder,
        stdio: ["ignore", "ignore", "pipe"],
    });
    const ended = once(child, "exit");
    let told = "";
    child.stderr.on("data", (bytes) => (told += bytes));
    return {
        folder,
        file,
        url: await until(() => /http:\S+(?=\n)/.exec(told)?.[0]),
        text: () => fs.readFileSync(file, "utf8"),
        oscar: (...words) => execFileSync("oscar", [...words, "--quiet"], { cwd: folder, encoding: "utf8" }),
        async stop() {
            child.kill();
            const [status, signal] = await ended;
            if (signal !== "SIGTERM" || /Sanitizer|runtime error/.test(told))
                throw new Error(`the studio ended with ${status ?? signal}: ${told}`);
        },
    };
}

/** `latest` has the last message on each topic. */
async function connect(studio) {
    const socket = new WebSocket(`${studio.url.replace("http", "ws")}socket`);
    const latest = {};
    socket.on("message", (bytes, isBinary) => {
        const message = JSON.parse(isBinary ? bytes.subarray(0, bytes.indexOf(10)) : bytes);
        latest[message.topic ?? "picture"] = message;
    });
    await once(socket, "open");
    let questions = 0;
    return {
        socket,
        latest,
        /** Sends requests, waits until all are done with, and gives what has been logged meanwhile. */
        async ask(...requests) {
            const first = latest.log?.lines.at(-1).number ?? 0;
            const mark = `mark ${++questions}`;
            for (const request of [...requests, { do: "say", text: `"${mark}"` }])
                socket.send(JSON.stringify(request));
            await until(() => latest.log?.lines.at(-1).text === mark);
            return latest.log.lines
                .filter((line) => line.number > first && line.kind !== "typed")
                .slice(0, -1)
                .map((line) => line.text)
                .join("\n");
        },
    };
}

module.exports = { connect, startStudio, until };
