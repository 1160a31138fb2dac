// The extension's grammar, in the tokenizer that VS Code uses.
const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const folder = path.join(__dirname, "../../editors/vscode");

test("each kind of word has its scope", async () => {
    const { path: file, scopeName } = require(`${folder}/package.json`).contributes.grammars[0];
    await oniguruma.loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")).buffer);
    const grammar = await new textmate.Registry({
        onigLib: Promise.resolve(oniguruma),
        loadGrammar: async () => require(`${folder}/${file}`),
    }).loadGrammar(scopeName);
    const scopes = (line) =>
        grammar
            .tokenizeLine(line, textmate.INITIAL)
            .tokens.filter((token) => token.scopes.length > 1)
            .map(
                (token) =>
                    `${line.slice(token.startIndex, token.endIndex)} ${token.scopes[1].split(".").slice(0, 2).join(".")}`,
            );
    assert.deepEqual(scopes("if a==1e-3 { BOX new! class? x= sin(nil) y= '#'; } -- so"), [
        "if keyword.control",
        "1e-3 constant.numeric",
        "BOX entity.name",
        "new! entity.other",
        "class? entity.other",
        "x= entity.other",
        "sin entity.name",
        "nil constant.language",
        "y= entity.other",
        "' string.quoted",
        "# string.quoted",
        "' string.quoted",
        "-- so comment.line",
    ]);
    assert.deepEqual(scopes("< parts.osc"), ["< parts.osc keyword.control"]);
});
