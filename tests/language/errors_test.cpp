#include "base/text.hpp"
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
     "1:14: error: the ACTOR `a` has no selector `position:`", "set it with `position=`, not `position:`"},
    {"setter_for_method", "ACTOR new: a rotate_x= 3;", "1:14: error:", "write `rotate_x: degrees`"},
    {"read_only", "ACTOR new: a bounds= 3;", "1:14: error:", "it can only be read"},
    {"selector_of_other_class", "ACTOR new: a radius= 3;", "1:14: error:", "belongs to SPHERE, CYLINDER"},
    {"selector_of_delegate", "ACTOR new: a delegate= [SPHERE new!] radiu= 3;",
     "1:38: error:", "did you mean `radius=`"},
    {"semicolon_between_messages", "ACTOR new: a\nCAMERA new: b;", "1:13: error: expected a message or `;`",
     "ends with `;`"},
    {"semicolon_before_assignment", "let n = 1;\nACTOR new: a on!\nn = 2;",
     "3:1: error:", "a `;` is missing before it"},
    {"semicolon_before_list", "let n = 1\n(2, 3);", "1:9: error: the number 1 cannot be called",
     "a `;` is missing"},
    {"message_without_sign", "ACTOR new: a\n    position (1, 2, 3);", "2:5: error:", "`position= x` sets"},
    {"print_without_brackets", "print \"hi\";", "1:7: error:", "needs round brackets: `print(\"hi\")`"},
    {"wait_without_brackets", "SCRIPT new: s run= { wait 2; };", "1:27: error:", "`wait(2)`"},
    {"function_as_value", "let r = random;", "1:9: error: unknown name `random`", "`random(...)`"},
    {"curly_closing_quote", "print(\"hi\u201D);\nprint(\"there\");",
     "1:10: error: this string is never closed", "curly quote"},
    {"runaway_string", "print(\"hi);\nprint(\"there\");", "1:7: error: this string is never closed"},
    {"assignment_for_comparison", "if a = 1 { }", "1:6: error:", "write `==`"},
    {"unquoted_color", "ACTOR new: a color= #ff0000;\nprint(1);", "1:21: error: this colour needs quotes",
     "\"#ff0000\""},
    {"unquoted_path", "MODEL new: m file= data/run-2.stl;", "1:20: error: this file name needs quotes",
     "\"data/run-2.stl\""},
    {"message_in_expression", "print(a position?);", "1:9: error:", "messages go in square brackets"},
    {"comma_between_messages", "a opacity= 1, color= 'red';",
     "1:13: error:", "no comma goes between messages"},
    {"class_for_object", "ACTOR new: a modeler= SPHERE;", "1:14: error:", "`[SPHERE new!]`"},
    {"semicolon_too_early", "ACTOR new: a;\ncolor= 'red';", "2:1: error:", "take out the `;` before it"},
    {"foreign_comment", "// it's mine", "1:1: error:", "a comment starts with"},
    {"foreign_range", "for i in 0..9 { }", "1:", "`range(from, to)`"},
    {"foreign_truth", "print(True);", "1:7: error:", "did you mean `true`"},
    {"brace_left_open", "while true {\n\nprint(1);",
     "3:10: error:", "what starts at test.osc:1:12 is still open"},
    {"in_parsed_literal", "PARSER new: p parse: 'print(1 +);';", "1:32: error: expected a value"},
    {"member_twice", "class A : OBJECT { slot a = 1; slot a = 2; }", "1:32: error: A has `a` twice"},

    {"time_in_later_scene",
     "SCENE new: a duration= 2 start!;\nSCENE new: b run= { wait(1); throw 1; } start!;", "2:30: error: 1",
     "at 1 s, frame 24 of this scene; 3 s into the film"},
    {"endless_recursion", "function f() { f(); } f();", "1:16: error: calls are nested more than 10000 deep"},
    {"doubling_list", "let a = (1, 2); while true { a = (a, a); }",
     "1:34: error: a list may hold 100 million values"},
    {"doubling_text", "let a = 'ab'; while true { a = a + a; }", "1:32: error: a text may be 100 MB at most"},
    {"long_loop", "for i in range(1e9) { }", "1:10: error: a list may hold 100 million values at most"},
    {"wide_picture", "RAYTRACER new: r size= (16385, 10);",
     "1:18: error: a side of the picture must be from 1 to 16384"},
    {"overflow_in_script_slot", "class A : OBJECT { slot n = 1e308; } A new: a n* 10;",
     "1:47: error: `n=` wants finite"},
    {"nan_through_binding", "SCALAR new: a value= 1; SCALAR new: b value~ 1 / a; a = 0; print(b.value);",
     "1:46: error:", "wants finite numbers"},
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

TEST_F(Report, NamesEachSyntaxErrorOnceAndRunsNothing) {
    const Outcome outcome =
        run("print(0);\nlet a = 1\nlet b = ;\nfunction f() {\n    x += 1;\n    print(2);\n    if x = 1 { y; "
            "}\n}\n"
            "class A : OBJECT {\n    slot = 1;\n    method m! { print 1; }\n}\n}\nACTOR new: c position= (1, "
            "2;\nc on!;");
    std::vector<std::string> lines;
    for (std::string_view rest = outcome.messages; !rest.empty();) {
        const std::string_view line = take_line(rest);
        if (line.starts_with("test.osc:")) lines.emplace_back(line.substr(9, line.find(':', 9) - 9));
    }
    EXPECT_EQ(joined(lines), "2, 3, 5, 7, 10, 11, 13, 14") << outcome.messages;
    EXPECT_EQ(outcome.printed, "");
}

TEST_F(Report, LimitsHoldExactly) {
    const std::string recursion = "function f(n) { return if n > 1 then f(n - 1) else 7; } print(f(";
    EXPECT_EQ(printed(recursion + "10000));"), "7");
    EXPECT_EQ(run(recursion + "10001));").status, 1);
    for (int depth = 0; depth < 33; ++depth)
        write(std::to_string(depth) + ".osc", "< " + std::to_string(depth + 1) + ".osc");
    write("32.osc", ": deep");
    EXPECT_EQ(printed("< 1.osc"), "deep");
    EXPECT_THAT(run("< 0.osc").messages, HasSubstr("includes are more than 32 deep"));
    EXPECT_THAT(shell("truncate -s 65M big.osc; oscar big.osc; yes | oscar -").messages,
                testing::ContainsRegex(
                    "big.osc: error: a script may be 64 MB at most\n<stdin>: error: a script may be 64"));
    const Outcome stopped =
        shell("echo 'while true { try { while true {} } catch e {} }' | oscar - --max-steps 1e5");
    EXPECT_EQ(stopped.status, 1);
    EXPECT_THAT(stopped.messages, HasSubstr("used up its steps"));
}

TEST_F(Report, AnyEncodingAndAnyNameJustWork) {
    write("Donn\u00E9es \u65E5/\u00E4.osc", "\uFEFFlet gr\u00F6\u00DFe = 2;\r\n");
    write("plain",
          "< Donn\u00E9es \u65E5/\u00E4.osc\r\nSCALAR new: \u03B1 value= "
          "gr\u00F6\u00DFe;\r\nprint(\u03B1.name, \u03B1 + 1);\r\n");
    const Outcome outcome = shell(
        "for code in UTF-8 UTF-16 UTF-16BE; do iconv -f UTF-8 -t $code plain > \u00FC.osc; "
        "oscar \u00FC.osc --no-film; oscar < \u00FC.osc; done | uniq -c");
    EXPECT_EQ(trimmed(outcome.printed), "6 \u03B1 3") << outcome.messages;
}

TEST_F(Report, WarnsOfACameraThatSeesNothing) {
    const auto messages = [&](const std::string& camera, const std::string& scene = "") {
        return shoot("ACTOR new: ball modeler= [SPHERE new!]; CAMERA new: eye " + camera +
                     "; SCENE new: s duration= 0.2 " + scene + " start!;")
            .messages;
    };
    EXPECT_THAT(
        messages("position= (0, 0, 5) focal_point= (0, 0, 9)"),
        HasSubstr("test.osc:1:48: warning: the CAMERA `eye` sees nothing: the ACTOR `ball` is behind it"));
    EXPECT_THAT(messages("position= (0, 9, 5) focal_point= (0, 9, 0)"), HasSubstr("is outside its picture"));
    EXPECT_THAT(messages("position= (0, 0, 1e5)"), HasSubstr("too far away"));
    EXPECT_THAT(messages("position= (0, 0, 9) clipping_range= (1, 2)"),
                HasSubstr("outside its `clipping_range`"));
    EXPECT_EQ(messages("position= (0, 1.5, 5) focal_point= (0, 1.5, 0)"), "");
    EXPECT_EQ(messages("position= (0, 9, 5) focal_point= (0, 9, 0)",
                       "cues= [MOVE new! target= ball slot= 'position.y' to= 9 duration= 0.1]"),
              "");
    EXPECT_THAT(shoot("SPHERE new: shape; SCENE new: s start!;").messages,
                HasSubstr("`ACTOR new! modeler= shape;`"));
    EXPECT_THAT(shoot("ACTOR new: a; SCENE new: s start!;").messages,
                HasSubstr("the ACTOR `a` has no `modeler=`"));
}

TEST_F(Report, WarnsOfALabelThatWasMeantToFollow) {
    const auto messages = [&](const std::string& label) {
        return run("SCALAR new: n; let fixed = 2; LABEL new: l " + label +
                   "; SCENE new: s cues= [MOVE new! target= n to= 1] start!;")
            .messages;
    };
    EXPECT_THAT(messages("text= format('{}', n)"), HasSubstr("write `text~` for `text=`"));
    for (const char* label :
         {"text~ format('{}', n)", "text= format('{}', fixed)", "text= n", "text= text(random())",
          "text= text(n) text= 'done'", "text= text(n) text~ text(n)"}) {
        EXPECT_EQ(messages(label), "") << label;
    }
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
