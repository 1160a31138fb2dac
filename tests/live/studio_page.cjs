// The studio as its user has it, in Chromium.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { createHash } = require("node:crypto");
const fs = require("node:fs");
const { test } = require("node:test");
const { chromium } = require("playwright-core");
const { startStudio, until } = require("./studio.cjs");

const markup = "<img src=x onerror=document.title='taken'>";
const script = `-- A ball drops beside a box.
let size = 1;
FLOOR new!;
ACTOR new: crate modeler= [BOX new! size= size] position= (0, 0.5, 0) color= "tomato";  -- it stays
ACTOR new: ball modeler= [SPHERE new! radius= 0.3] position= (1.5, 2, 0) body= [BODY new!];
CAMERA new: eye position= (0, 1.5, 7) focal_point= (0, 0.5, 0);
LABEL new: caption text= "${markup}";
CUE new: beat start= 1 duration= 0.5;
CONTROLS new! title= "${markup}" slider: ("Size", "size", 0.5, 2) button: ("Hide", { ball off!; }) heading: "${markup}";
KEYMAP new! mode= "${markup}" shortcut= "t" key: ("x", "scale * 2");
print("${markup}");
SCENE new: film cues= beat duration= 2 renderers= [RAYTRACER new! size= (320, 180)] start!;
`;

const hash = (bytes) => createHash("sha256").update(bytes).digest("hex");

test("the studio in a browser", async (all) => {
    const studio = await startStudio(script);
    const browser = await chromium.launch({
        executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    });
    all.after(() => browser.close().then(studio.stop));
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    page.setDefaultTimeout(90000);
    const complaints = [];
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => request.url().startsWith(studio.url) || complaints.push(request.url()));
    await page.goto(studio.url);

    const canvas = page.locator("#picture");
    const shown = () =>
        canvas.evaluate(async (one) => {
            const digest = await crypto.subtle.digest(
                "SHA-256",
                one.getContext("2d").getImageData(0, 0, one.width, one.height).data,
            );
            return [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
        });
    /** Waits until the page shows, to the last bit, what the command line makes of the file. */
    const showsFilmAt = async (frame) => {
        studio.oscar("still", "film.osc", "--no-cache", "--at", String(frame / 24), "-o", "still.png");
        const wanted = hash(
            execFileSync("ffmpeg", [
                "-v",
                "error",
                "-i",
                `${studio.folder}/still.png`,
                "-f",
                "rawvideo",
                "-pix_fmt",
                "rgba",
                "-",
            ]),
        );
        await until(
            async () =>
                (await canvas.getAttribute("data-frame")) === String(frame) && (await shown()) === wanted,
        );
        return wanted;
    };
    const moveTo = async (locator, x, y = 0.5) => {
        const box = await until(() => locator.boundingBox());
        await page.mouse.move(box.x + x * box.width, box.y + y * box.height, { steps: 4 });
    };
    /** Drags, sees the picture change while the file does not, and lets go. */
    const drag = async (from, to) => {
        const [text, picture] = [studio.text(), await shown()];
        await moveTo(...from);
        await page.mouse.down();
        await moveTo(...to);
        await until(async () => (await shown()) !== picture);
        assert.equal(studio.text(), text);
        await page.mouse.up();
        await until(() => studio.text() !== text);
    };
    const field = (label) => page.locator(`aside input[aria-label="${label}"]`);
    const changedLines = () =>
        studio
            .text()
            .split("\n")
            .filter((line) => !script.includes(line));
    const undo = async () => {
        await page.locator("#undo").click();
        await until(() => studio.text() === script);
        await showsFilmAt(0);
    };
    const first = await showsFilmAt(0);

    await all.test("scrubbing goes both ways through physics, and the inspector follows", async () => {
        await page.locator('.item[data-id="ball"]').click();
        const height = field("position").nth(1);
        await moveTo(page.locator("#ruler"), 0.75);
        await page.mouse.down();
        assert.notEqual(await showsFilmAt(36), first);
        await until(async () => Number(await height.inputValue()) < 0.5);
        await moveTo(page.locator("#ruler"), 0.25);
        await page.mouse.up();
        await showsFilmAt(12);
        await until(async () => Math.abs((await height.inputValue()) - (2 - 9.81 / 8)) < 0.05);
        assert.equal(await page.locator("#lanes .lane").innerText(), "beat");
    });
    await all.test("it plays, also backwards", async () => {
        for (const [button, from, isOnTheWay] of [
            ["#forward", "Home", (frame) => frame > 0],
            ["#backward", "End", (frame) => frame < 47],
        ]) {
            await page.keyboard.press(from);
            await showsFilmAt(from === "Home" ? 0 : 47);
            await page.locator(button).click();
            await until(async () => isOnTheWay(Number(await canvas.getAttribute("data-frame"))));
        }
        await page.keyboard.press("Home");
        await showsFilmAt(0);
    });
    await all.test("dragging the camera edits its line", async () => {
        await drag([canvas, 0.1, 0.3], [canvas, 0.25, 0.4]);
        assert.match(
            changedLines().join("\n"),
            /^CAMERA new: eye position= \(-[\d.]+, [\d.]+, [\d.]+\) focal_point= \(0, 0.5, 0\);$/,
        );
        assert.notEqual(await showsFilmAt(0), first);
        await undo();
    });
    await all.test("free look edits nothing", async () => {
        await page.keyboard.press("f");
        await moveTo(canvas, 0.1);
        await page.mouse.wheel(0, -300);
        await until(
            async () =>
                (await shown()) !== first && (await canvas.getAttribute("data-quality")) === "refined",
        );
        await page.keyboard.press("f");
        await showsFilmAt(0);
        assert.equal(studio.text(), script);
    });
    await all.test("a click picks, and a slider edits", async () => {
        await canvas.click({ force: true });
        await page.locator('.item[data-id="crate"][aria-current="true"]').waitFor();
        await drag([field("opacity").first(), 0.97], [field("opacity").first(), 0.4]);
        assert.match(
            changedLines().join("\n"),
            /^ACTOR new: crate .* color= "tomato" opacity= 0\.\d+; {2}-- it stays$/,
        );
        assert.notEqual(await showsFilmAt(0), first);
        await undo();
    });
    await all.test("a handle moves an actor along its axis", async () => {
        await drag([page.locator('.grip[data-axis="0"]'), 0.5], [canvas, 0.3, 0.2]);
        assert.match(changedLines().join("\n"), /^ACTOR new: crate .* position= \(-[\d.]+, 0.5, 0\) color/);
        await showsFilmAt(0);
        await undo();
    });
    await all.test("wells, switches, choices, keys, and the script's own controls and modes", async () => {
        for (const [use, wanted] of [
            [() => field("color").first().fill("#102030"), /color= "#102030"; {2}--/],
            [() => field("visible").click(), /"tomato" visible= false;/],
            [() => page.locator('select[aria-label="material"]').selectOption("gold"), /material= "gold"/],
            [
                () => page.locator("#key").click(),
                /KEYFRAMES new: crate_position[^]*cues= \(beat, crate_position\)/,
            ],
            [() => field("Size").first().fill("1.5"), /^let size = 1.5;$/],
            [
                () => page.getByRole("button", { name: "Hide" }).click(),
                /^ACTOR new: ball .* visible= false;$/,
            ],
            [() => page.keyboard.type("tx"), /scale= \(2, 2, 2\)/],
        ]) {
            await use();
            await until(() => studio.text() !== script);
            assert.match(changedLines().join("\n"), wanted);
            await showsFilmAt(0);
            await undo();
        }
    });
    await all.test("the console answers, and a script's text stays text", async () => {
        await page.locator("#say").fill("caption.text");
        await page.keyboard.press("Enter");
        await until(async () => (await page.locator("#log .printed", { hasText: markup }).count()) === 2);
        await page.locator('.item[data-id="caption"]').click();
        await until(async () => (await field("text").inputValue()) === markup);
        for (const place of ["#panels h3", "#panels h2", "#tools", "#lines"])
            assert.ok((await page.locator(place).textContent()).includes(markup), place);
        assert.equal(await page.locator("img").count(), 1);
    });
    await all.test("an editor's error shows with its line, over the last good picture", async () => {
        fs.writeFileSync(studio.file, script.replace("color=", "colour="));
        assert.match(await page.locator("#error:visible").textContent(), /^film.osc:4:\d+: error: .*colour/);
        assert.match(await page.locator("#lines .faulty").textContent(), /^ACTOR new: crate/);
        await until(async () => (await shown()) === first);
        fs.writeFileSync(studio.file, script.replace("tomato", "green"));
        assert.notEqual(await showsFilmAt(0), first);
        assert.ok(await page.locator("#error").isHidden());
    });
    await all.test("the record button makes the film", async () => {
        await page.locator("#record").click();
        await page.locator("#progress").waitFor();
        await page.locator("#recorded", { hasText: "wrote film.mp4: 48 frames" }).waitFor();
        studio.oscar("film.osc", "--no-cache", "-o", "direct.mp4");
        assert.equal(
            hash(fs.readFileSync(`${studio.folder}/film.mp4`)),
            hash(fs.readFileSync(`${studio.folder}/direct.mp4`)),
        );
    });
    assert.deepEqual(complaints, []);
});
