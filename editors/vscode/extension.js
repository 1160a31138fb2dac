const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
exports.activate = () => {
    const command = workspace.getConfiguration("oscar").get("program", "oscar");
    client = new LanguageClient(
        "oscar",
        "OSCAR",
        { command, args: ["lsp"] },
        { documentSelector: [{ language: "oscar" }] },
    );
    return client.start();
};

/** @returns {Promise<void> | undefined} */
exports.deactivate = () => client?.stop();
