#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

/// Tests that are written for the client itself: Chromium, Neovim, or VS Code's tokenizer.
class Clients : public Workspace {
protected:
    static void run_in_node(const std::string& name) {
        const Outcome outcome = shell("NODE_PATH='" + source_path("build/node/node_modules") + "' node '" +
                                      source_path("tests/live/" + name) + "'");
        EXPECT_EQ(outcome.status, 0) << outcome.printed << outcome.messages;
        EXPECT_THAT(outcome.printed, HasSubstr("# fail 0"));
        EXPECT_THAT(outcome.printed, Not(HasSubstr("# pass 0")));
    }
};

TEST_F(Clients, TheStudioWorksInChromium) {
    run_in_node("studio_page.cjs");
}

TEST_F(Clients, TheStudioWritesTidyEdits) {
    run_in_node("studio_edits.cjs");
}

TEST_F(Clients, TheStudioRefusesUnauthorisedRequests) {
    run_in_node("studio_safety.cjs");
}

TEST_F(Clients, TheGrammarColoursScriptsForVsCode) {
    run_in_node("vscode_grammar.cjs");
}

TEST_F(Clients, NeovimGetsAllOfTheLanguageServer) {
    const Outcome outcome = shell(
        "XDG_STATE_HOME=$PWD XDG_DATA_HOME=$PWD timeout 300 nvim --headless --clean -n --cmd 'set "
        "runtimepath^=" +
        source_path("editors/vim") + "' -c 'luafile " + source_path("tests/live/neovim.lua") +
        "' </dev/null");
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
    EXPECT_EQ(outcome.printed, "all is well\n") << outcome.messages;
}

TEST_F(Clients, TheLanguageServerOutlivesWrongMessages) {
    std::string input;
    for (const std::string body :
         {"{", "[]", R"({"id":1,"method":"nothing"})", R"({"id":2,"method":"textDocument/hover","params":7})",
          R"({"method":"textDocument/didChange","params":{}})", R"({"id":3,"method":"shutdown"})",
          R"({"method":"exit"})"})
        input += "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
    write("input", input);
    const Outcome outcome = shell("oscar lsp <input");
    EXPECT_EQ(outcome.status, 0);
    for (const char* part :
         {"-32700", "-32600", "-32601", "-32602", R"("id":3,"jsonrpc":"2.0","result":null)"})
        EXPECT_THAT(outcome.printed, HasSubstr(part));
    EXPECT_EQ(shell("oscar lsp </dev/null").status, 1);
}

}  // namespace
}  // namespace oscar::test
