const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
    js.configs.recommended,
    { rules: { eqeqeq: "error", "no-shadow": "error", "prefer-const": "error", semi: "error" } },
    { files: ["**/*.cjs", "editors/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
    { files: ["app/**", "tests/**"], languageOptions: { globals: globals.browser } },
    {
        // A script's text must stay text.
        files: ["app/**"],
        rules: {
            "no-restricted-syntax": [
                "error",
                "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML|eval)$/]",
            ],
        },
    },
];
