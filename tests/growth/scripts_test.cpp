#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

class GrowingScripts : public Workspace {
protected:
    /// Steps count the work, so a limit on them shows that it grows no faster than the job.
    static std::string printed_within(int steps, const std::string& script) {
        write("test.osc", script);
        const Outcome outcome = shell("oscar test.osc --no-film --max-steps " + std::to_string(steps));
        EXPECT_EQ(outcome.messages, "") << script;
        return outcome.printed;
    }
};

TEST_F(GrowingScripts, AListGrowsAndShrinksAtEitherEndWithoutBeingCopied) {
    EXPECT_EQ(printed_within(200'000, R"(
        let list = ();
        for i in range(2000) { list = concat((-i,), list); list = concat(list, i); }
        print(count(list), list[0], list[-1], sum(list));
        while count(list) > 2 { list = slice(list, 1, -1); }
        print(list);)"),
              "4000 -1999 1999 0\n(0, 0)\n");
}

TEST_F(GrowingScripts, OnePointIsSetWithoutGoingThroughTheOthers) {
    EXPECT_EQ(printed_within(200'000, R"(
        MESH new: sheet points= map(range(2000), |i| (i, 0, 0));
        for i in range(2000) { sheet.points[i].y = 2 * i; sheet.points[i] + (0, 0, 1); }
        print(sheet.points[-1]);)"),
              "(1999, 3998, 1)\n");
}

TEST_F(GrowingScripts, AThousandObjectsRebuildTheirPartsOnceEach) {
    EXPECT_EQ(printed_within(200'000, R"(
        let size = 1;
        let builds = 0;
        class PILE : ACTOR { parts { builds = builds + 1; for i in range(size) { ACTOR new! parent= self; } } }
        for i in range(1000) { PILE new!; }
        size = 3;
        print(builds);)"),
              "2000\n");
}

TEST_F(GrowingScripts, ATextGrowsAndShrinksWithoutBeingCopied) {
    EXPECT_EQ(printed_within(200'000, R"(
        let s = "";
        for i in range(4000) { s = format("{}{}", s + "Ångström", i % 10); }
        print(count(s), slice(s, -10));
        while count(s) > 9 { s = slice(s, 9); }
        print(s);)"),
              "36000 8Ångström9\nÅngström9\n");
}

TEST_F(GrowingScripts, ListsAndTextsThatShareABufferStayAsTheyWere) {
    stresses_collector = true;
    EXPECT_EQ(printed(R"(
        let base = concat(map(range(100), |i| text(i)), "end");
        let a = concat("first", base, "a");
        let b = concat("other", base, "b");
        let c = concat(slice(a, 0, -1), "c");
        print(base[0], base[-1], a[0], a[-1], b[0], b[-1], c[-1], c[51], count(c));
        let long = join(range(1000), ",") + ";";
        let x = long + "x";
        let y = long + "y";
        print(slice(long, -2), slice(x, -2), slice(y, -2), x == long + "x");)"),
              "0 end first a other b c 50 103\n9; ;x ;y true");
}

TEST_F(GrowingScripts, ASharedListIsStillCheckedForWhatIsNoNumber) {
    const std::string start = "COLLECTION new: c; let bad = concat(range(100), 1 / 0);";
    EXPECT_THAT(run(start + "c add: bad;").messages, HasSubstr("finite"));
    EXPECT_THAT(run(start + "c add: slice(bad, 1);").messages, HasSubstr("finite"));
    EXPECT_EQ(printed(start + "c add: slice(bad, 0, -1); print(c.count);"), "1");
}

TEST_F(GrowingScripts, ASplineThroughManyPointsOfAParabolaFollowsIt) {
    EXPECT_EQ(
        printed("let p = map(range(101), |i| i * i);"
                "print(spline(p, -1), spline(p, 0.015), spline(p, 0.505), spline(p, 0.985), spline(p, 1));"),
        "0 2.25 2550.25 9702.25 10000");
}

TEST_F(GrowingScripts, ACollectionAndADictionaryAgreeWithAPlainList) {
    EXPECT_EQ(printed(R"(
        COLLECTION new: group;
        DICTIONARY new: table;
        let pool = map(range(20), |i| [OBJECT new!]);
        let members = ();
        let keys = ();
        for turn in range(600) {
            let i = floor(random() * 20);
            let one = pool[i];
            let choice = random();
            if choice < 0.6 {
                group add: one;
                table put: (i, turn);
                members = concat(members, (one,));
                if not contains(keys, i) { keys = concat(keys, i); }
            } else {
                members = filter(members, |other| other != one);
                keys = filter(keys, |other| other != i);
                table remove: i;
                if choice < 0.95 { group remove: one; } else {
                    one delete!;
                    pool = concat(slice(pool, 0, i), ([OBJECT new!],), slice(pool, i + 1));
                }
            }
            assert(group.count == count(members) and table.keys == keys);
            if turn % 7 == 6 and count(members) > 0 { assert(group[-1] == members[-1] and group.members == members); }
        }
        print(count(members) > 5);)"),
              "true");
}

TEST_F(GrowingScripts, CuesThatHaveEndedOrAreStillToComeCostNothing) {
    EXPECT_EQ(printed_within(40'000, R"(
        SCALAR new: done;
        SCENE new! fps= 100 duration= 10 tick_actions= { CUE new! duration= 0.01 end_actions= { done + 1; } start!; } start!;
        print(done.value);)"),
              "1000\n");
    for (const std::string timing : {"start= i / 100", "after: last"}) {
        EXPECT_EQ(printed_within(60'000, R"(
            let late = 0;
            let last = nil;
            let all = map(range(1000), |i| {
                last = [CUE new! duration= 0.01 )" +
                                             timing + R"( start_actions= { late + abs(film.frame - i); }];
                return last;
            });
            SCENE new: film fps= 100 cues= reverse(all) start!;
            print(late, film.frame);)"),
                  "0 1000\n");
    }
}

TEST_F(GrowingScripts, ACueWithNothingToDoKeepsItsClockAndCanBeChanged) {
    EXPECT_EQ(printed(R"(
        CUE new: early duration= 0.1 rate= 2 start_actions= { print("early", film.time); };
        CUE new: late start= 50 duration= 0.1 start_actions= { print("late", film.time); };
        CUE new: next after: late delay= 0.5 duration= 0.1 start_actions= { print("next", film.time); };
        SCALAR new: seen;
        SCENE new: film fps= 10 duration= 5 cues= (next, early, late) run= {
            wait(1);
            print(early.time, late.time);
            seen value~ next.time;
            early rate= 1;
            wait(1);
            print(early.time, seen.value);
            late start= 2.5;
            wait(2);
            early time= 0;
        } start!;
        print(late.time);)"),
              "early 0\n2 1\n3 2\nlate 2.5\nnext 3.1\nearly 4\n5");
}

TEST_F(GrowingScripts, AChainOfCuesMayBeLongerThanTheStackIsDeep) {
    const Outcome outcome = run(R"(
        let last = nil;
        let all = map(range(6000), |i| { last = [CUE new! duration= 1 after: last]; return last; });
        print(last.end);
        SCENE new! duration= 0.1 cues= reverse(all) start!;)");
    EXPECT_EQ(outcome.status, 0) << outcome.messages;
    EXPECT_THAT(outcome.printed, testing::StartsWith("6000"));
}

TEST_F(GrowingScripts, ALongSequenceSeesAChangeFarAhead) {
    EXPECT_EQ(printed(R"(
        let parts = map(range(50), |i| [CUE new! duration= 0.1]);
        SEQUENCE new: all cues= parts;
        SCENE new: film fps= 10 cues= all run= {
            wait(1);
            print(all.duration);
            let last = parts[49];
            last duration= 1.1;
            print(all.duration);
        } start!;
        print(film.time);)"),
              "5\n6\n6");
}

TEST_F(GrowingScripts, TheEndOfALongChainOfActorsIsWhereTheorySays) {
    // A regular polygon of 1,000 sides, whose far corner is a diameter away.
    const std::vector<double> found = numbers_in(printed(R"(
        let link = [BOX new! size= 0];
        let last = nil;
        let links = map(range(1000), |i| {
            last = [ACTOR new! modeler= link parent= last position= (1, 0, 0) orientation= (0, 0, 0.36)];
            return last;
        });
        print(distance(links[0].world_position, links[500].world_position), links[0].bounds[3]);
        let middle = links[251];
        middle off!;
        print(links[0].bounds[3]);)"));
    const double half_side = glm::radians(0.18);
    ASSERT_EQ(found.size(), 3U);
    EXPECT_NEAR(found[0], 1 / std::sin(half_side), 1e-3);
    EXPECT_NEAR(found[1], 1 / std::tan(half_side), 1e-3);
    EXPECT_NEAR(found[2], (1 / std::tan(half_side) + 1) / 2, 1e-3);
}

}  // namespace
}  // namespace oscar::test
