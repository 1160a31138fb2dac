#include <filesystem>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class Saving : public Workspace {
protected:
    /// What `questions` prints after a restore, which must be what it prints of the objects themselves.
    std::string restored(const std::string& script, const std::string& questions) const {
        const std::string before = printed(script + "\nDIRECTOR new! save: \"saved.osc\";\n" + questions);
        std::string after = printed("< saved.osc\n" + questions);
        EXPECT_EQ(after, before) << read_file("saved.osc");
        return after;
    }
};

TEST_F(Saving, WritesWhatAPersonWould) {
    EXPECT_EQ(printed(R"(let gap = 0.1; ACTOR new: a modeler= [BOX new! size= 2] position= (1 / 3, 0, 0);
                         ACTOR new: b parent= a; b position.y~ a.position.x + gap; print([DIRECTOR new! script?]);)"),
              R"(-- Objects saved by OSCAR. Version 2. Run this, or read it with `<`, to restore them.

let gap = 0.1;

let box_1 = [BOX new! size= (2, 2, 2)];
ACTOR new: a modeler= box_1 position= (0.3333333333333333, 0, 0);
ACTOR new: b parent= a position= (0, 0.43333333333333335, 0);

b position.y~ a.position.x + gap;)");
}

TEST_F(Saving, KeepsClassesLinksBlocksAndRules) {
    stresses_collector = true;

    EXPECT_EQ(restored(R"(
        class CELL : ACTOR { slot next = nil; slot words = "a \"b\""; init { self opacity~ 1 / (1 + self.position.x); } }
        CELL new: a; CELL new: b next= a; a next= b method: ("shout!", { print("ho"); });
        let row = map(range(3), |i| [SCALAR new! value~ a.position.x * i]);
        ACTOR new: c position~ a.position + (0, 1, 0); c position.z~ 7;
        DICTIONARY new: d put: ("k", (a, 1e-300)) put: (b, |x| sqrt(x));
        CONSTRAINT new: snap corrects= true rules= { b position~ round(b.position); };
        SCALAR new: g read_only= true value= 9; SCALAR new: lid; AGENT new: one attach: lid write: (lid, 3);
        INTEGER new: p; INTEGER new: q; SOLVER new: s domain: ((p, q), range(5)) sum: ((p, q), 4) solve!;
        a add_mount: ("top", (0, 1, 0)); ACTOR new: hat; let top = [a mount: "top"]; top hold: hat; c delegate= top;
        SENSOR new: eyes actor= a range: ("near", 2);)",
                       R"(a position= (3, 0, 0) shout!; b position= (1.4, 0, 0); p = 1; one write: (lid, 5);
           print(a.opacity, a.next.next, b.words, row.value, c.position, d["k"], d[b](4), b.position, q.value, lid.value, g.read_only, hat.world_position, [eyes inside: "near"]);)"),
              "ho\n0.25 a a \"b\" (0, 3, 6) (3, 1, 7) (a, 1e-300) 2 (1, 0, 0) 3 5 true (3, 1, 0) (b,)");
}

TEST_F(Saving, KeepsPartsAndCopiesAndBuildsPartsOnce) {
    stresses_collector = true;

    EXPECT_EQ(restored(R"(
        class ROW : ACTOR {
            slot count = 2; slot last = nil; slot cap = nil;
            init { self cap= [ACTOR new! parent= self position.y~ self.count]; }
            parts {
                for i in range(self.count) { self last= [ACTOR new! parent= self position.x= i]; }
                let last = self.last;
                self modeler= [BOX new! size= self.count] opacity~ 1 / (1 + last.position.x);
            }
        }
        ROW new: a count= 4; a new: b count= 5;
        ACTOR new: post scale.y~ 2 * post.opacity position.x~ self.opacity; post new: twin;)",
                       R"(b new: c count= 1; a count= 2; twin opacity= 0.25;
        print((a, b, c).opacity, (a, b, c).cap.position.y, b.modeler.volume, [DIRECTOR new! instances: ACTOR].count);
        print(post.scale.y, twin.scale.y, twin.position.x);)"),
              "(0.5, 0.2, 1) (2, 5, 1) 125 16\n2 0.5 0.25");
}

TEST_F(Saving, MakesUpNamesForThousandsOfObjectsInAVariable) {
    EXPECT_EQ(restored("let many = map(range(5000), |i| [SCALAR new! value= i]); let last = 2;",
                       "print(many[-1].value, last);"),
              "4999 2");
}

TEST_F(Saving, KeepsTheBindingsOfElements) {
    EXPECT_EQ(restored(R"(SCALAR new: s value= 1;
        PATCH new: p points~ map(range(2), |j| map(range(4), |i| (i * s, 0, j)));
        p.points[1][3].y ~ 2 * s; p.points[0] ~ (0, s, 0);)",
                       "s = 3; print(p.points[0][0], p.points[0][1], p.points[1][3]);"),
              "(0, 3, 0) (3, 0, 0) (9, 6, 1)");
}

TEST_F(Saving, SaysWhenPartsThatAreBuiltAnewWouldDiffer) {
    const auto messages = [&](const std::string& place, const std::string& change) {
        return run("class ROW : ACTOR { parts { ACTOR new! parent= self position.x= " + place +
                   "; } } ROW new: a;" + change + "DIRECTOR new! save: 'saved.osc';")
            .messages;
    };
    EXPECT_EQ(messages("1", ""), "");
    EXPECT_THAT(messages("random(0, 1)", ""), HasSubstr("what chance or later messages did to its `parts`"));
    EXPECT_THAT(messages("1", "a.contents[0] position.y= 2;"),
                HasSubstr("later messages did to its `parts`"));
    EXPECT_THAT(messages("1", "ACTOR new: b parent= a.contents[0];"), HasSubstr("which is built anew"));
}

TEST_F(Saving, KeepsWhatHasHappened) {
    EXPECT_EQ(restored(R"(
        ACTOR new: arm modeler= [BOX new! size= (1, 0.1, 0.1)] position= (0.5, 0, 0) body= [BODY new!];
        HINGE new: pivot between= arm anchor= (0, 0, 0) limits= (-30, 30);
        SCENE new! duration= 1 start!;
        SCALAR new: a value= 1; SCALAR new: b value~ 2 * a value= 7;
        class DOG : ACTOR { slot where = nil; init { self where= || self.position; } }
        DOG new: rex position= (1, 2, 3); ACTOR new: gone; let pack = (gone, rex, 1e308 * 10); gone delete!;
        ACTOR new: skewed scale= (1, 2, 3) orientation= (10, 20, 30) pick_up: rex;
        for word in ("hi",) { SCRIPT new! run= { wait(0.5); print(word); } start!; })",
                       "SCENE new! duration= 1 start!; let where = rex.where; print(round(pivot.angle), "
                       "b.value, where(), pack[1], pack[2] > 1e308);"),
              "hi\n-30 7 (1, 2, 3) rex true");
}

TEST_F(Saving, NamesWhatItCannotHold) {
    const Outcome outcome = run(R"(
        let count = 0; function pair() { let n = 0; n = 1; return (|| n, || { n = n + 1; }); } let both = pair();
        SCRIPT new: nap run= { wait(5); } start!;
        SCENE new! duration= 1 run= { wait(0.5); DIRECTOR new! save: "saved.osc"; } start!;)");
    for (const std::string& text : {outcome.messages, read_file("saved.osc")}) {
        EXPECT_THAT(text, HasSubstr("the SCRIPT `nap`: how far it has got"));
        EXPECT_THAT(text, HasSubstr("the variable `both`: that it shares the variable `n`"));
    }
}

TEST_F(Saving, FindsFilesFromItsOwnFolderAndReplacesNoScript) {
    write("a.stl", read_file(source_path("tests/samples/triangle.stl")));
    printed(R"(MODEL new: m file= "a.stl"; DIRECTOR new! save: "deep/er/saved.osc";)");
    EXPECT_THAT(read_file("deep/er/saved.osc"), HasSubstr("\"../../a.stl\""));
    write("mine.osc", "print(1);");
    EXPECT_THAT(run(R"(DIRECTOR new! save: "mine.osc";)").messages,
                HasSubstr("replaces only what it has written itself"));
    EXPECT_EQ(read_file("mine.osc"), "print(1);");
}

class SavedExamples : public Saving, public testing::WithParamInterface<const char*> {};

/// Saved just before its last scene starts, an example must make the same picture.
TEST_P(SavedExamples, ShootAsTheyDid) {
    std::filesystem::copy(source_path("scripts"), ".", std::filesystem::copy_options::recursive);
    std::string script = read_file(std::string(GetParam()) + ".osc");
    script.replace(script.rfind("start!"), std::string::npos,
                   "class?;\nDIRECTOR new! save: \"saved.osc\";\n");
    write("a.osc", script + "film start!;");
    write("b.osc", "< saved.osc\nfilm start!;");
    const Outcome outcome =
        shell("for n in a b; do oscar still $n.osc --at 1 --size 160x90 --quiet -o $n.png || exit; done");
    EXPECT_EQ(outcome.messages, "");
    EXPECT_TRUE(decode("a.png") == decode("b.png")) << read_file("saved.osc");
}

INSTANTIATE_TEST_SUITE_P(Scripts, SavedExamples,
                         testing::Values("arm", "cantilever", "character", "double_pendulum", "flock", "map",
                                         "materials", "melt", "missile", "protein", "queens", "stack",
                                         "wake"));

}  // namespace
}  // namespace oscar::test
