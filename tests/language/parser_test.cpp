#include "parser/parser.hpp"

#include <filesystem>

#include "base/text.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

parser::Node parse(const std::string& text) {
    return parser::parse_script(std::make_shared<Source>(Source{"test.osc", text}));
}

void expect_nested_spans(const parser::Node& node) {
    for (const parser::Node& child : node.children) {
        EXPECT_LE(node.span.begin, child.span.begin);
        EXPECT_LE(child.span.begin, child.span.end);
        EXPECT_LE(child.span.end, node.span.end);
        expect_nested_spans(child);
    }
}

TEST(Parser, ChildrenLieWithinTheirParents) {
    for (const char* folder : {"tests/scripts", "scripts"}) {
        for (const auto& entry : std::filesystem::directory_iterator(source_path(folder))) {
            if (entry.path().extension() != ".osc") continue;
            expect_nested_spans(parser::parse_script(parser::load_script(entry.path())));
        }
    }
}

TEST(Parser, AnArgumentIsAWholeExpression) {
    EXPECT_EQ(parse("a duration = 2*pi+1 on ! class? position.y~-x")[0].children.size(), 5U);
    EXPECT_EQ(parse("a duration= 2 * pi + 1 on!;")[0].children.size(), 3U);
    EXPECT_TRUE(parse("a := B [ c = 1 ];") == parse("a := B { c= 1 }"));
    EXPECT_FALSE(parse("a := B [ c = 1 ];") == parse("a := B { c= 2 }"));
}

TEST(Parser, EveryNodeKnowsItsText) {
    const std::string text = "  eye position= (1, f(2) + 3)  ; -- note";
    const parser::Node tree = parse(text);
    const auto spelling = [&](const parser::Node& node) {
        return text.substr(node.span.begin, node.span.end - node.span.begin);
    };
    EXPECT_EQ(spelling(tree[0][1]), "position= (1, f(2) + 3)");
    EXPECT_EQ(spelling(tree[0][1][1][1]), "f(2) + 3");
    EXPECT_EQ(spelling(tree[0][1][1][1][0]), "f(2)");
}

TEST(Parser, ADirectiveRunsToTheEndOfItsLine) {
    std::vector<std::string> directives;
    const parser::Node script = parse(": a; -- b\r\n>\n>> log.txt\n! ls -l\n< x.osc");
    for (const parser::Node& node : script.children) directives.push_back(node.text + "|" + node[0].text);
    EXPECT_THAT(directives, testing::ElementsAre(":|a; -- b", ">|", ">>|log.txt", "!|ls -l", "<|x.osc"));
}

TEST(Text, Utf16AndMarksBecomePlainUtf8) {
    using namespace std::string_literals;
    EXPECT_EQ(decode_text("\xFF\xFE\x61\0\xE9\0\x3D\xD8\x00\xDE"s), "a\u00E9\U0001F600");
    EXPECT_EQ(decode_text("\0a\0b"s), "ab");
    EXPECT_EQ(decode_text("\uFEFFa\rb"), "a\nb");
}

}  // namespace
}  // namespace oscar::test
