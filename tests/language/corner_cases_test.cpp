#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using LanguageCorners = Workspace;

TEST_F(LanguageCorners, NothingCanHoldItself) {
    for (const char* use : {"print(x);", "print(x == x);"})
        EXPECT_THAT(run(std::string("OBJECT new: o delegate= (x, 1); let x = o.delegate;") + use).messages,
                    HasSubstr("`x` is a list that holds itself"));
    EXPECT_EQ(printed("CHOICE new: c; c value= (c,); print(c == c, c.value);"), "true (nil,)");
    EXPECT_EQ(printed("CHOICE new: c; c choices= ((c, 1),); print(c == c);"), "true");
}

TEST_F(LanguageCorners, SelfIsNoNameForAnythingElse) {
    for (const char* script : {"for self in (1, 2) { }", "let f = |self| 1;", "try { } catch super { }"})
        EXPECT_THAT(run(script).messages, HasSubstr("cannot be a variable")) << script;
    EXPECT_THAT(run("ACTOR new: ('self');").messages, HasSubstr("cannot be a name"));
}

TEST_F(LanguageCorners, FunctionsTreatValuesAlike) {
    EXPECT_EQ(printed("print(format('[{:>5}]', 0.1 + 0.2));"), "[  0.3]");
    EXPECT_EQ(printed("VECTOR new: v value= (1, 2, 3); print(concat(v, (4,)));"), "(1, 2, 3, 4)");
    EXPECT_EQ(printed("COLLECTION new: c add: 1 add: 2 add: (1, 2, 3) remove: (1, 2, 3); print(c.members);"),
              "(1, 2)");
}

TEST_F(LanguageCorners, ADefinitionMayNestAndQuote) {
    write("a.osc", "let p = (); print(count(p), p[1]);");
    EXPECT_EQ(shell("oscar a.osc --no-film -D 'p=((2,3),(4,5))'").printed, "2 (4, 5)\n");
    EXPECT_EQ(shell("oscar a.osc --no-film -D 'p=(2,3),(4,5)'").printed, "2 (4, 5)\n");
    EXPECT_EQ(shell("oscar a.osc --no-film -D 'p=1,\"a,b\"'").printed, "2 a,b\n");
}

TEST_F(LanguageCorners, TheCheckerReadsTheOwnerOfAFile) {
    write("a.osc", "function never() { nosuch.file = 'a'; }");
    EXPECT_THAT(shell("oscar check a.osc").messages, HasSubstr("nosuch"));
}

TEST_F(LanguageCorners, AReplacedFileKeepsItsModeAndItsLinks) {
    write("a.osc", ">> private.txt\nprint(1);\n> link.txt\nprint(2);\n>\n");
    EXPECT_EQ(
        shell("touch private.txt; chmod 600 private.txt; ln -s target.txt link.txt; oscar a.osc --no-film;"
              "stat -c %a private.txt; readlink link.txt; cat target.txt")
            .printed,
        "600\ntarget.txt\n2\n");
}

TEST_F(LanguageCorners, AnEmptyChangeLeavesTheLanguageServerRunning) {
    std::string input;
    for (
        const std::string message :
        {R"({"jsonrpc":"2.0","id":1,"method":"initialize","params":{}})",
         R"({"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"file:///a.osc"},"contentChanges":[]}})",
         R"({"jsonrpc":"2.0","id":77,"method":"shutdown"})"})
        input += "Content-Length: " + std::to_string(message.size()) + "\r\n\r\n" + message;
    write("input", input);
    EXPECT_THAT(shell("oscar lsp < input").printed, HasSubstr("\"id\":77"));
}

}  // namespace
}  // namespace oscar::test
