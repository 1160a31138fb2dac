#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Check : public Workspace {
protected:
    static Outcome check(const std::string& script) {
        write("film.osc", script);
        return shell("oscar check film.osc --quiet");
    }
};

TEST_F(Check, FindsWhatHasNotRun) {
    const std::string cast = "ACTOR new: a; class B : ACTOR { slot s = 1; } function f(x) {}\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {"CUE new: c tick_actions= 'a colr= 1';", "2:29: error: the ACTOR `a` has no selector `colr=`"},
        {"CUE new: c end_actions= { self exitt!; };", "2:32: error: the CUE `c` has no selector `exitt!`"},
        {"let act = 'a colr= 1'; CUE new: c tick_actions= act;",
         "2:14: error: the ACTOR `a` has no selector `colr=`"},
        {"CUE new: c at: (9, 'a on: 1');", "2:23: error: the ACTOR `a` has no selector `on:`"},
        {"if false { CUE new! tick_actions= 'a b='; }", "2:40: error: expected a value"},
        {"if false { let b = [B new!]; b s+ 1 t= 2; }", "2:37: error: a B has no selector `t=`"},
        {"class C : B { method m! { super s= 1; self n!; } }", "2:44: error: a C has no selector `n!`"},
        {"function g(x) { x wibble!; }", "2:19: error: no class has a selector `wibble!`"},
        {"function g() { return a.positon.x; }", "2:25: error: the ACTOR `a` has no selector `positon?`"},
        {"function g() { a parent.opacty= 1; }", "2:18: error: no class has a selector `opacty=`"},
        {"function g() { print(nobody); }", "2:22: error: unknown name `nobody`"},
        {"function g() { flor(1); }", "2:16: error: unknown function `flor`"},
        {"function g() { f(1, 2); }", "2:16: error: the function `f` takes 1 argument, not 2"},
        {"function g() { a color= 'redd'; }", "2:18: error: \"redd\" is no colour"},
        {"function g() { a position= (1, -2); }", "2:18: error: `position=` wants three numbers"},
        {"function g() { MODEL new! file= gone.stl; }", "2:27: error: cannot open `gone.stl`"},
        {"if false {\n< gone.osc\n}", "3:1: error: cannot open `gone.osc`"},
        {"SCENE new: s duration= 2 tick_actions= { assert(s.time < 1); } start!;",
         "2:42: error: assertion failed"},
    };
    for (const auto& [script, message] : cases) {
        const Outcome outcome = check(cast + script);
        EXPECT_EQ(outcome.status, 1) << script;
        EXPECT_THAT(outcome.messages, HasSubstr("film.osc:" + message));
    }
}

TEST_F(Check, GoesOnAfterTheErrorThatStopsTheScript) {
    write("more.osc", "function g() { late zoom: 2; }");
    const Outcome outcome =
        check("ACTOR new: a colr= 1;\nCAMERA new: late;\n< more.osc\nlate dolly: 2; a off!;");
    EXPECT_THAT(outcome.messages,
                testing::MatchesRegex("film.osc:1:14: error[^:]*: the ACTOR.*\nmore.osc:1:21: error.*"));
    EXPECT_EQ(shell("oscar check film.osc 2>&1 | tail -1").printed, "film.osc: 2 errors\n");
}

TEST_F(Check, FindsFieldsThatOnlyDrawingWouldMiss) {
    write("run.dump", dump_step(0, {"1 1 0 0 0"}));
    EXPECT_THAT(check("PARTICLES new: p file= run.dump; ACTOR new: a modeler= p;"
                      "SCENE new: s duration= 1 run= { wait(0.5); p color_by= 'tipe'; } start!;")
                    .messages,
                HasSubstr("did you mean `type`?"));
}

TEST_F(Check, PassesWhatIsRight) {
    EXPECT_EQ(
        check(
            "ACTOR new: a delegate= [SPHERE new!] method: ('hop!', { self position.y+ 1; });"
            "COLLECTION new: all; VECTOR new: v; let w = a; let ten = |x| x * 10;"
            "class A : OBJECT { method go! { self detail!; } } class B : A { method detail! {} }"
            "function never(x) { a radius= 2 hop! unbind: position; all color= 'red'; v.x = ten(v.y); x hop!;"
            "  w = [CAMERA new!]; w dolly: 2; later on!; try { a nonsense!; } catch problem { "
            "print(problem); } }"
            "function nor() { LIGHT new: later; }")
            .messages,
        "");
    EXPECT_EQ(
        check("class TASK : OBJECT { slot run = ''; } function f(t) { t run= 'run 12'; }"
              "ACTOR new: a method: ('color=', |c| {}) color= 7; if [a understands: 'gain='] { a gain= 1; }")
            .messages,
        "");
    for (const char* folder : {"scripts", "tests/scripts"}) {
        const Outcome outcome =
            shell("for f in '" + source_path(folder) + "'/*.osc; do oscar check \"$f\" || exit 1; done");
        EXPECT_EQ(outcome.status, 0) << outcome.messages;
    }
}

TEST_F(Check, RunsNoCommandAndWritesNoFile) {
    write("run.dump", dump_step(0, {"1 1 0 0 0"}));
    const Outcome outcome = check(
        "! touch made\n> log.txt\nprint(1);\n>\nprint(2); PARTICLES new: p file= run.dump;"
        "ACTOR new: a modeler= p; SCENE new: s start!;");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_EQ(outcome.printed + outcome.messages + shell("ls -A").printed, ".messages\nfilm.osc\nrun.dump\n");
}

TEST_F(Check, OnlyWarnsOfAFileThatACommandWouldMake) {
    const Outcome outcome = check("! solver -o part.stl\nMODEL new: m file= part.stl;");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.messages, HasSubstr("warning: cannot open `part.stl`"));
    EXPECT_EQ(check("! solver -o other.stl\nMODEL new: m file= part.stl;").status, 1);
}

}  // namespace
}  // namespace oscar::test
