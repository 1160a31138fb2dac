#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

struct Mistake {
    const char* name;
    const char* script;
    const char* first_line;  ///< After `test.osc:`.
    const char* also = "";
};

const std::vector<Mistake> mistakes{
    {"missing_semicolon", "let a = 1\nlet b = 2;", "1:10: error: expected `;`, found `let`", "ends with `;`"},
    {"missing_value", "ACTOR new: a position= ;", "1:24: error: expected a value, found `;`"},
    {"open_string", "print(\"abc);", "1:7: error: this string is never closed"},
    {"open_brace", "if true {\n print(1);",
     "2:11: error: expected a statement or `}`, found the end of the script"},
    {"curly_quotes", "print(\u201Cx\u201D);", "1:7: error: expected `,` or `)`", "curly quote"},
    {"unit_after_number", "CUE new: c duration= 8s;",
     "1:23: error: expected a space after the number, found `s`"},
    {"huge_number", "print(1e999);", "1:7: error: this number is too large"},
    {"column_counts_characters", "print(\"\u00E9\u00E9\", oops);", "1:13: error: unknown name `oops`"},
    {"unknown_selector", "ACTOR new: a colour= 1;", "1:14: error: the ACTOR `a` has no selector `colour=`",
     "`color=`"},
    {"wrong_suffix", "ACTOR new: a position: (1, 2, 3);",
     "1:14: error: the ACTOR `a` has no selector `position:`", "`position=`"},
    {"wrong_type", "ACTOR new: a position= 3;",
     "1:14: error: `position=` wants three numbers, not the number 3"},
    {"wrong_class", "CAMERA new: c; ACTOR new: a parent= c;",
     "1:29: error: `parent=` wants an ACTOR, not the CAMERA `c`"},
    {"wrong_class_later", "ACTOR new: a parent= c; CAMERA new: c; print(a.parent);",
     "1:22: error: this argument wants an ACTOR"},
    {"not_finite", "ACTOR new: a position= (0, 1 / 0, 0);", "1:14: error: `position=` wants finite numbers"},
    {"out_of_limits", "ACTOR new: a opacity= 2;", "1:14: error: `opacity=` must be from 0 to 1, not 2"},
    {"unknown_color", "ACTOR new: a color= \"tomatoe\";", "1:14: error: \"tomatoe\" is no colour",
     "`tomato`"},
    {"never_made", "ACTOR new: a modeler= shap;\nBOX new: shape;\nSCENE new: s start!;",
     "1:23: error: unknown name `shap`", "`shape`"},
    {"name_twice", "ACTOR new: a;\nCUE new: a;", "2:5: error: the name `a` is taken by the ACTOR `a`",
     "test.osc:1:7"},
    {"name_of_variable", "let a = 1; CUE new: a;", "1:16: error: the name `a` is taken by a variable"},
    {"deleted", "let a = [ACTOR new!]; a delete!; a on!;", "1:36: error: an unnamed ACTOR has been deleted"},
    {"setter_after_start", "SCENE new: s start! duration= 2;", "1:21: error: this comes after `start!`"},
    {"pixels_for_fps", "SCENE new: s resolution= 1080;",
     "1:14: error: a scene may have 240 frames a second at most", "size="},
    {"endless_scene", "EVENT new: e;\nSCENE new: s run= { wait(e); } start!;",
     "2:21: error: the scene has no duration, and the SCENE `s`"},
    {"wait_outside", "wait(1);", "1:1: error: `wait` works only in a script"},
    {"parent_loop", "ACTOR new: a parent= b; ACTOR new: b parent= a; print(a.world_position);",
     "1:", "its own parent"},
    {"cue_loop", "CUE new: a after: b; CUE new: b after: a; SCENE new: s cues= (a, b) start!;",
     "1:", "in a circle"},
    {"sequence_loop", "SEQUENCE new: q cues= (1, q); SCENE new: s cues= q start!;",
     "1:10: error: the SEQUENCE `q` contains itself"},
    {"wrong_slot",
     "ACTOR new: a; MOVE new: m target= a\nslot= \"postion\" to= 1; SCENE new: s cues= m start!;",
     "2:7: error:", "`position=`"},
    {"escapes_in_action", R"(CUE new: c start_actions= "print(\"a\", b);"; SCENE new: s cues= c start!;)",
     "1:41: error: unknown name `b`"},
    {"syntax_in_action", "CUE new: c tick_actions= 'a b=';", "1:31: error: expected a value"},
    {"chain_of_actions",
     "function f() { throw \"no\"; }\nCUE new: c start= 0.5 start_actions= { f(); };\nSCENE new: s cues= c "
     "duration= 1 start!;",
     "1:16: error: no",
     "  in the function `f`, called from test.osc:2:40\n  in the start actions of the CUE `c`\n  at 0.5 s, "
     "frame 12\n"},
    {"missing_file", "MODEL new: m file= part.stl;", "1:14: error: cannot open `part.stl`: No such file"},
    {"argument_count", "print(sqrt(1, 2));", "1:7: error: `sqrt(x)` takes 1 argument, not 2"},
    {"long_list", "print(range(1e9));", "1:7: error: a list may hold 100 million values at most"},
    {"long_film", "SCENE new: s duration= 1e6 start!;",
     "1:28: error: a film may have a million frames at most"},
};

class Errors : public Workspace, public testing::WithParamInterface<std::size_t> {};

TEST_P(Errors, NameTheirPlace) {
    const Mistake& mistake = mistakes[GetParam()];
    const Outcome outcome = run(mistake.script);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.messages, testing::StartsWith(std::string("test.osc:") + mistake.first_line));
    EXPECT_THAT(outcome.messages, HasSubstr(mistake.also));
}

INSTANTIATE_TEST_SUITE_P(, Errors, testing::Range<std::size_t>(0, mistakes.size()),
                         [](const auto& test) { return mistakes[test.param].name; });

using Report = Workspace;

TEST_F(Report, ShowsTheLineAndACaret) {
    EXPECT_EQ(run("let size = 1;\n\tprint(sise);").messages,
              "test.osc:2:8: error: unknown name `sise`\n"
              " 2 | \tprint(sise);\n"
              "   | \t      ^^^^\n"
              "  hint: did you mean `size`?\n");
}

TEST_F(Report, DeepNestingIsRefusedWithoutACrash) {
    for (const std::string opener : {"(", "[", "{", "- ", "not ", "|a| ", "2 ^ "}) {
        std::string script = "let a = ";
        for (int i = 0; i < 100'000; ++i) script += opener;
        EXPECT_THAT(run(script).messages, HasSubstr("nested more than 200 deep")) << opener;
    }
    EXPECT_EQ(printed("print(" + std::string(150, '(') + "1" + std::string(150, ')') + ");"), "1");
}

TEST_F(Report, PointsIntoIncludedFilesAndRefusesCircles) {
    write("parts/a.osc", "< b.osc\n");
    write("parts/b.osc", "let x = 1;\nprint(y);");
    EXPECT_THAT(run("< parts/a.osc").messages, testing::StartsWith("parts/b.osc:2:7: error"));
    write("parts/b.osc", "< a.osc");
    EXPECT_THAT(run("< parts/a.osc").messages, HasSubstr("`parts/a.osc` includes itself"));
}

}  // namespace
}  // namespace oscar::test
