// What the studio writes to a script, for each way in which one may be written.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const { test } = require("node:test");
const { connect, startStudio, until } = require("./studio.cjs");

const scene = "SCENE new: film duration= 2 start!;\n";
const ball = "ACTOR new: ball modeler= [SPHERE new!]";
const eye = "CAMERA new: eye position= (0, 0, 10) focal_point= (0, 0, 0);\n";
const set = (id, slot, value, more = {}) => ({ do: "set", id, slot, value, ...more });
const fade = set("ball", "opacity", 0.5);
const seek = (frame) => ({ do: "seek", frame });
const turn = [{ do: "steer", turn: [-0.5, 0] }, { do: "keep_view" }];
const say = (text) => ({ do: "say", text });

function inStudio(name, script, work, files) {
    test(name, async (context) => {
        const studio = await startStudio(script, ["--size", "64x48"], files);
        context.after(() => studio.stop());
        await work(await connect(studio), studio);
    });
}

/** In `script`, «old→new» marks what is to change. */
function edits(name, script, requests, remark = /^$/, files = {}) {
    const version = (which) => script.replace(/«([^→]*)→([^»]*)»/g, which);
    inStudio(
        name,
        version("$1"),
        async (page, studio) => {
            await page.ask();
            const said = await page.ask(...requests);
            assert.equal(studio.text(), version("$2"), said);
            assert.match(said, remark);
        },
        files,
    );
}

edits("a value is replaced where it stands", `${ball}   opacity=  «1→0.5»   ; -- keep\n${scene}`, [fade]);
edits("a new slot goes at the end", `${ball}«→ opacity= 0.5»;  # keep\n${scene}`, [fade]);
edits("and before `start!`", `${ball};\nSCENE new: film«→ fog= 3» start!;`, [set("film", "fog", 3)]);
edits("one message to a line stays so", `ACTOR new: ball\n\tcolor= "red"«→\n\topacity= 0.5»;\n${scene}`, [
    fade,
]);
edits(
    "a long line is broken",
    `${ball} color= "${"lightgoldenrodyellow"}" position= (1.000001, 2.0000001, 3)«→\n    opacity= 0.5»;\n${scene}`,
    [fade],
);
edits("the other way of making", `ball := ACTOR {«→ opacity= 0.5» };\n${scene}`, [fade]);
edits("the setter that counts", `${ball} opacity= 1;\nball.opacity = «0.9→0.5»;\n${scene}ball opacity= 0;`, [
    fade,
]);
edits(
    "the one in force at this time",
    `${ball} opacity= 1;\nCUE new! at: (1, { ball opacity= «0.9→0.5»; }) start!;\n${scene}`,
    [seek(30), fade],
);
edits("a named number", `let veil = «1→0.5»;\n${ball} opacity= veil;\n${scene}`, [fade], /^$/);
edits("a formula", `${ball} opacity= «1 / 3→0.5»;\n${scene}`, [fade], /takes the place of `1 \/ 3`/);
edits("a variable", `let n = «3→4»;  -- how many\n${scene}`, [set("#variables", "n", 4)]);
edits("a copy leaves its model alone", `ACTOR new: a opacity= 1;\na new: ball«→ opacity= 0.5»;\n${scene}`, [
    fade,
]);
edits(
    "an object leaves its class alone",
    `class B : ACTOR { init { self opacity= 1; } }\nB new: ball«→ opacity= 0.5»;\n${scene}`,
    [fade],
);
edits(
    "one of a loop's",
    `for n in ("ball", "b") { ACTOR new: (n) opacity= 1; }\n\n«→ball opacity= 0.5;\n»-- The film.\n${scene}`,
    [fade],
);
edits("an included file is left alone", `< cast.osc\n«→ball opacity= 0.5;\n»${scene}`, [fade], /^$/, {
    "cast.osc": `${ball} opacity= 1;`,
});
edits("one component", `${ball} position= «(1, 2, 3)→(1, 5, 3)»;\n${scene}`, [
    set("ball", "position", 5, { component: 1 }),
]);
edits("text stays text", `LABEL new: note text= «"a"→"\\"; ! touch x\\n< y"»;\n${scene}`, [
    set("note", "text", '"; ! touch x\n< y'),
]);
edits(
    "an expression is only one",
    `${ball};\n${scene}`,
    [{ do: "set", id: "ball", slot: "opacity", expression: "1; ball off!" }],
    /error/,
);
edits(
    "a gesture is one edit",
    `${ball}«→ opacity= 0.5»;\n${scene}`,
    [
        set("ball", "opacity", 0.9, { done: false }),
        say("ball.opacity"),
        fade,
        set("ball", "opacity", 0.1),
        { do: "undo" },
    ],
    /^0.9$/,
);
edits(
    "what would break the script is not written",
    `${ball};\n${scene}`,
    [set("ball", "opacity", 7)],
    /from 0 to 1/,
);
edits(
    "nor what a rule or a cue decides",
    `${ball} opacity~ 1 - film.time / 4;\nMOVE new: go target= ball slot= "position" to= (1, 0, 0) duration= 2 start!;\n${scene}`,
    [seek(9), fade, set("ball", "position", 1, { component: 0 })],
    /set by a rule[^]*set by the MOVE `go`/,
);

edits(
    "the camera",
    `${ball};\nCAMERA new: eye position= «(0, 0, 10)→(10, 0, 0)» focal_point= (0,0,0);\n${scene}`,
    turn,
);
edits(
    "its old moves go",
    `${ball};\nCAMERA new: eye «position= (0, 0, 20) dolly: 2→position= (10, 0, 0) focal_point= (0, 0, 0)» view_angle= 20;\n«eye azimuth: 0;\n→»${scene}`,
    turn.concat(say("eye.position")),
    /^\(10, 0, 0\)$/,
);
edits(
    "one that orbits sets out elsewhere",
    `${ball};\n${eye.replace("(0, 0, 10)", "«(0, 0, 10)→(10, 0, 0)»")}ORBIT new! angle= 60 duration= 2 start!;\n${scene}`,
    [seek(24), ...turn],
);
inStudio("a film with no camera gets one", `${ball};\n${scene}`, async (page, studio) => {
    await page.ask();
    await page.ask(...turn);
    assert.match(
        studio.text(),
        /^ACTOR.*\nCAMERA new: eye position= \(.*\) focal_point= \(0, 0, 0\);\nSCENE.*\n$/,
    );
});

edits(
    "a second scene's camera is aimed apart from the first's",
    `${ball};\n${eye}SCENE new: one duration= 1 start!;\neye «position= (10, 0, 0)→position= (0, 0, -10) focal_point= (0, 0, 0)»;  -- side\nSCENE new: two duration= 1 start!;`,
    [seek(36), ...turn],
);
edits(
    "a camera that a cue places is left alone",
    `${ball};\n${eye}MOVE new: m target= eye slot= "position" to= (5, 2, 0) duration= 1 start!;\n${scene}`,
    [seek(47), ...turn],
    /the MOVE `m` decides where the camera is/,
);
edits(
    "a pan changes no variable that others use",
    `let at = (0, 0, 0);\n${ball} position= at;\nCAMERA new: eye position= («0→-2», 0, 10) focal_point= «at→(-2, 0, 0)» view_angle= 90;\n${scene}`,
    [{ do: "steer", slide: [0.1, 0] }, { do: "keep_view" }],
    /takes the place of `at`/,
);
edits(
    "no `;` is left on a line of its own",
    `${ball};\nCAMERA new: eye\n    «position= (0, 0, 20)→position= (10, 0, 0) focal_point= (0, 0, 0);»  -- far\n    «dolly: 2;  →»-- nearer\n${scene}`,
    turn,
);
edits(
    "other components keep their formulas",
    `let h = 2;\n${ball} position= («0→1», h + 1, 1 / 3);\n${scene}`,
    [set("ball", "position", 1, { component: 0 })],
);
edits(
    "messages that no longer count go",
    `${ball} «position= (0, 1, 0) position+ (1, 0, 0)→position= (1, 1, 2)»;\n${scene}`,
    [set("ball", "position", 2, { component: 2 })],
);
edits(
    "a variable names what a function has made",
    `function make(tint) { return [ACTOR new! modeler= [BOX new!] color= tint]; }\nlet a = make("red");\nlet b = make("blue");\n«→a color= "pink";\n»${scene}`,
    [set("#1", "color", "pink")],
);
edits(
    "the console sets, and writes no question",
    `let h = «2→3»;\n${ball} scale= h«→ position= (0, 4, 0)»;\n${scene}`,
    [
        "random(0, 1)",
        "[MATRIX new! rotate_z: 90 transform: (1, 0, 0)]",
        "h = 3",
        "ball position.y= 3",
        "ball position.y= 4",
    ].map(say),
    /^0\.\d+\n\(/,
);
const keyed = (keys) =>
    `${ball};\nKEYFRAMES new: k target= ball slot= "opacity" ${keys};\nSCENE new: film cues= k start!;`;
edits(
    "a new key joins its line, with few digits",
    `${ball};\nKEYFRAMES new: k target= ball slot= "position"\n    key: (0, (0, 0, 0)) «→key: (1, (5, 0.33333, 0)) »key: (3, (0, 1, 0));\nSCENE new: film cues= k start!;`,
    [seek(24), set("ball", "position", 5, { component: 0 })],
    /at 1 s/,
);
edits(
    "the last frame stands for a key at the end",
    keyed("key: (0, 1) key: (2, «0→0.5»)"),
    [seek(47), fade],
    /at 2 s/,
);
edits(
    "keys are moved and removed",
    keyed("key: (0, 1)« key: (0.5, 0.3)→» key: («1→1.25», 0.2) key: (2, 0)"),
    [seek(12), { do: "shift_key", id: "k" }, seek(24), { do: "shift_key", id: "k", frames: 6 }],
);
edits(
    "an editor's objects are reached after its scenes have run",
    `${ball};\n${scene}TITLE new: card text= «"A"→"B"» duration= 1;\nEDITOR new! cues= (card, [CLIP new! scene= film]) start!;`,
    [seek(40), { do: "select", id: "card" }, set("card", "text", "B")],
);
edits(
    "each panel's camera can be aimed",
    `${ball};\n${eye}CAMERA new: other position= «(0, 0, 5)→(5, 0, 0)» focal_point= (0, 0, 0);\nSCENE new: film duration= 1 camera= eye;
EDITOR new! cues= [PANELS new! clips= ([CLIP new! scene= film], [CLIP new! scene= film camera= other])] start!;`,
    [{ do: "pane", place: 1 }, ...turn],
);
inStudio(
    "a script that reads what it writes is run afresh",
    `let n = 3;\n> points.xyz\nprint(n); print(""); for i in range(n) { print("C", 2 * i, 0, 0); }\n>\nACTOR new: atoms modeler= [PARTICLES new! file= "points.xyz" radius= 1];\n${scene}`,
    async (page) => assert.equal(await page.ask(set("#variables", "n", 6), say("atoms.bounds[1]")), "11"),
);

const drag = (by, axis = -1) => ({ do: "move", by, axis, done: true });
const square = "CAMERA new: eye position= (0, 0, 10) view_angle= 90;\n";
edits(
    "an actor follows the pointer, inside its parent",
    `${square}ACTOR new: holder scale= 2;\n${ball} parent= holder«→ position= (1, 2, 0)»;\n${scene}`,
    [{ do: "click", at: [0, 0] }, drag([0.1, -0.2])],
);
edits("or an axis", `${square}${ball} position= «(0, 0.123456, 0)→(2, 0.123456, 0)»;\n${scene}`, [
    { do: "select", id: "ball" },
    drag([0.1, -0.2], 0),
]);
edits("a sun goes round", `${square}${ball};\nLIGHT new: sun position= «(0, 0, 5)→(3, 0, 4)»;\n${scene}`, [
    { do: "select", id: "sun" },
    drag([0.24, 0]),
]);
edits(
    "keys",
    `${square}${ball};\n«→KEYFRAMES new: ball_position target= ball slot= "position" interpolation= "smooth"
    key: (0, (0, 0, 0))
    key: (0.5, (4, 0, 0))
    key: (1, (2, 0, 0));\n»SCENE new: film duration= 2«→ cues= ball_position» start!;`,
    [
        { do: "select", id: "ball" },
        { do: "key" },
        seek(24),
        drag([0.3, 0]),
        drag([-0.2, 0]),
        seek(12),
        set("ball", "position", 4, { component: 0 }),
    ],
    /a key of/,
);
inStudio(
    "keys for the camera join the cues, and do not shorten the scene",
    `${eye}${ball};\nORBIT new: spin camera= [CAMERA new! off!];\nSCENE new: film cues= spin start!;`,
    async (page, studio) => {
        await page.ask();
        const said = await page.ask({ do: "key" }, seek(24), ...turn);
        assert.match(studio.text(), /key: \(0, \(0, 0, 10\)\)\s+key: \(1, \(10, 0, 0\)\);/, said);
        assert.match(studio.text(), /cues= \(spin, eye_position, eye_focal_point\) duration= 8 start!;/);
    },
);

edits(
    "the console line asks, and writes what changes",
    `${ball} color= «"red"→"blue"»;\n«→ACTOR new: twin;\nball rotate_x: 5;\n»${scene}`,
    [
        seek(12),
        say("film.time"),
        say('ball color= "blue"'),
        say("ACTOR new: twin"),
        say("ball rotate_x: 5;"),
        say("while true { }"),
    ],
    /^0.5\n.*taken too long/,
);
const keymaps = `KEYMAP new! of= ACTOR key: ("w", "position.y + 1");
KEYMAP new! mode= "Paint" focus= ball key: ("r", { self color= "red"; }) drag= |by| { self opacity- by.y; } click= |point| { print(round(point.z)); };\n`;
edits(
    "keys and the pointer go to the focus, by mode",
    `${eye}${ball}«→ color= (1, 0, 0) opacity= 0.7 position= (0, 2, 0)»;\n${keymaps}${scene}`,
    [
        { do: "act", key: "w" },
        { do: "act", key: "r", mode: "Paint" },
        { do: "act", at: [0, 0], mode: "Paint" },
        { do: "act", by: [0, -0.1], mode: "Paint", done: false },
        { do: "act", by: [0, -0.2], mode: "Paint", done: false },
        { do: "act", mode: "Paint" },
        { do: "select", id: "ball" },
        { do: "act", key: "w" },
        { do: "act", key: "w" },
    ],
    /select an object[^]*\n[01]$/,
);

for (const [name, encode] of Object.entries({
    "Windows line ends and a mark": (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`),
    "UTF-16": (text) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le"),
    "lone CRs": (text) => Buffer.from(text.replaceAll("\n", "\r")),
})) {
    inStudio(
        `a file keeps ${name}`,
        encode(`-- é𝄞\nACTOR new: ball\n  scale= 2;\n${scene}`),
        async (page, studio) => {
            fs.chmodSync(studio.file, 0o640);
            await page.ask(fade);
            assert.deepEqual(
                fs.readFileSync(studio.file),
                encode(`-- é𝄞\nACTOR new: ball\n  scale= 2\n  opacity= 0.5;\n${scene}`),
            );
            assert.equal(fs.statSync(studio.file).mode & 0o777, 0o640);
        },
    );
}

inStudio(
    "a change made meanwhile in an editor is never overwritten",
    `${ball};\nif ball.opacity < 1 {\n! echo '-- mine' >> film.osc\n}\n${scene}`,
    async (page, studio) => {
        const before = studio.text();
        assert.match(await page.ask(fade), /changed elsewhere meanwhile/);
        assert.equal(studio.text(), `${before}-- mine\n`);
        await page.ask(set("ball", "scale", 2));
        fs.writeFileSync(studio.file, `${ball};  -- newer\n${scene}`);
        await page.ask({ do: "undo" });
        assert.equal(studio.text(), `${ball};  -- newer\n${scene}`);
    },
);
inStudio(
    "commands run again for an editor, and not for the studio's own edits",
    `! echo x >> runs\n< more.osc\n${ball};\n${scene}`,
    async (page, studio) => {
        await page.ask(fade, seek(20), say("1"), seek(0), { do: "undo" }, { do: "redo" });
        assert.equal(fs.readFileSync(`${studio.folder}/runs`, "utf8"), "x\n");
        fs.writeFileSync(`${studio.folder}/more.osc`, "ACTOR new: other;");
        await until(() => JSON.stringify(page.latest.objects ?? []).includes("other"));
        assert.equal(fs.readFileSync(`${studio.folder}/runs`, "utf8"), "x\nx\n");
    },
    { "more.osc": "" },
);
inStudio("an endless script gives way to its next version", "while true { }", async (page, studio) => {
    await until(() => page.latest.state?.is_shooting);
    fs.writeFileSync(studio.file, `${ball};\n${scene}`);
    await until(() => page.latest.picture);
});
inStudio(
    "an editor's clips lead to the moments of their scenes",
    `${ball};
    SCENE new: one duration= 1 cues= [MOVE new: fading target= ball slot= "opacity" to= 0 duration= 1];
    SCENE new: two duration= 1;
    EDITOR new! cues= ([TITLE new: card text= "A" duration= 1], [CLIP new! scene= two], [CLIP new! scene= one speed= 0.5]) start!;`,
    async (page) => {
        assert.equal(
            await page.ask(
                seek(72),
                say("ball.opacity"),
                seek(30),
                say("ball.opacity"),
                seek(60),
                say("one.time"),
            ),
            "0.5\n1\n0.25",
        );
        const bars = (id) => page.latest.film.lanes.find((lane) => lane.id === id).bars;
        assert.deepEqual([bars("card"), bars("fading")[0][0]], [[[0, 23]], 48]);
    },
);
