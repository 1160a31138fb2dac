const assert = require("node:assert/strict");
const { once } = require("node:events");
const fs = require("node:fs");
const net = require("node:net");
const { test } = require("node:test");
const { connect, startStudio } = require("./studio.cjs");

test("the studio's refusals", async (all) => {
    const studio = await startStudio("ACTOR new: ball modeler= [SPHERE new!]; SCENE new: film start!;", [
        "--size",
        "64x48",
    ]);
    all.after(() => studio.stop());
    const { port, host, pathname: home } = new URL(studio.url);
    const upgrade = {
        Connection: "Upgrade",
        Upgrade: "websocket",
        "Sec-WebSocket-Version": 13,
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    };
    const reply = async (target, headers = {}, method = "GET") => {
        const socket = net.connect(port, "127.0.0.1");
        socket.write(
            [
                `${method} ${target} HTTP/1.1`,
                ...Object.entries({ Host: host, ...headers }).map((pair) => pair.join(": ")),
                "",
                "",
            ].join("\r\n"),
        );
        const [bytes] = await once(socket, "data");
        socket.destroy();
        return String(bytes);
    };
    const status = async (...request) => Number((await reply(...request)).split(" ")[1]);

    await all.test("it listens on loopback", () => {
        assert.match(
            fs.readFileSync("/proc/net/tcp", "utf8"),
            new RegExp(`0100007F:0*${Number(port).toString(16)} 0+:0+ 0A`, "i"),
        );
    });
    await all.test("it wants its own random token", async () => {
        assert.match(home, /^\/[0-9a-f]{32}\/$/);
        assert.match(await reply(home), /200 OK[^]*Content-Security-Policy: default-src 'self'/);
        assert.equal(await status(`${home}socket`, upgrade), 101);
        const other = await startStudio("");
        await other.stop();
        for (const start of ["/", `${home.slice(0, -2)}/`, new URL(other.url).pathname]) {
            for (const name of ["", "main.js", "socket"])
                assert.equal(await status(start + name, upgrade), 403, start + name);
        }
    });
    await all.test("it checks the Host, but a tunnel may have another port", async () => {
        for (const Host of [
            "rebound.example",
            `localhost.example:${port}`,
            "127.0.0.1.example",
            "10.0.0.1",
            "",
        ])
            assert.equal(await status(home, { Host }), 403, Host);
        assert.equal(
            await status(`${home}socket`, { ...upgrade, Host: "localhost:9", Origin: "http://localhost:9" }),
            101,
        );
    });
    await all.test("it checks the Origin", async () => {
        for (const Origin of [
            "http://other.example",
            "null",
            "http://127.0.0.1:9",
            `http://${host}.example`,
        ]) {
            assert.equal(await status(`${home}socket`, { ...upgrade, Origin }), 403, Origin);
        }
    });
    await all.test("it serves no file by its path", async () => {
        for (const name of [
            "film.osc",
            "../film.osc",
            "%2e%2e/film.osc",
            fs.realpathSync(studio.file),
            "./main.js",
        ])
            assert.equal(await status(home + name), 404, name);
        assert.equal(await status(home, {}, "PUT"), 405);
    });
    await all.test("it limits the size of a request", async () => {
        assert.equal(await status(home, { Cookie: "x".repeat(100000) }), 431);
        assert.equal(await status(home, { "Content-Length": 1e9 }, "POST"), 413);
        assert.equal(await status(home, { "Transfer-Encoding": "chunked" }, "POST"), 413);
        const { socket } = await connect(studio);
        socket.on("error", () => {}).send("x".repeat(100000));
        assert.equal((await once(socket, "close"))[0], 1009);
    });
    await all.test("silent connections and senseless requests do no harm", async () => {
        const silent = Array.from({ length: 100 }, () =>
            net.connect(port, "127.0.0.1").on("error", () => {}),
        );
        await Promise.all(silent.map((socket) => once(socket, "connect")));
        const page = await connect(studio);
        const before = studio.text();
        for (const text of ["", "{", "[".repeat(30000), "7", '{"do": 7}']) page.socket.send(text);
        for (const kind of [
            "nothing",
            "seek",
            "steer",
            "reset_view",
            "select",
            "click",
            "set",
            "move",
            "act",
            "say",
            "undo",
        ]) {
            for (const junk of [undefined, null, "#", [], [1e308, {}], -1e308]) {
                await page.ask({
                    do: kind,
                    ...Object.fromEntries(
                        ["id", "slot", "frame", "turn", "zoom", "at", "by", "row"].map((name) => [
                            name,
                            junk,
                        ]),
                    ),
                });
            }
        }
        assert.equal(await page.ask({ do: "say", text: "ball.opacity" }), "1");
        assert.equal(studio.text(), before);
        silent.forEach((socket) => socket.destroy());
    });
});
