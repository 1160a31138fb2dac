#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using testing::StartsWith;

class Tables : public Workspace {
protected:
    std::string ask(const std::string& bytes, const std::string& question) const {
        write("data", bytes);
        const Outcome outcome = run("TABLE new: t file= 'data';" + question);
        return outcome.messages + outcome.printed;
    }
    static std::string sample(const std::string& name) {
        return read_file(source_path("tests/samples/tables/" + name));
    }
};

TEST_F(Tables, UntidyVersionsReadLikeTheCleanOne) {
    const std::string clean = "time,force\n0,1.5\n0.5,2500.25\n1,-3\n";
    std::string utf16 = "\xFF\xFE";
    for (const char byte : clean) utf16 += {byte, '\0'};
    for (const std::string& text : std::vector<std::string>{
             clean, utf16, "\uFEFFtime,force\r\n0,1.5\r\n0.5,2500.25\r\n1,-3",
             "time\tforce\n0\t1.5\n0.5\t2500.25\n1\t-3\n", "time;force\n0;1,5\n0,5;2500,25\n1;-3\n",
             "\"time\",\"force\"\n\"0\",\"1.5\"\n\"0.5\",\"2,500.25\"\n\"1\",\"-3\"\n",
             "Test 12, second try\n\n# by the big press\nTIME,FORCE\ns,kN\n0,1.5\n,\n0.5,2500.25\n\n1,-3\n",
             "# Time  Force\n  0.0  1.5\n  0.5  2.50025D+03\n  1.0  -3\n"}) {
        EXPECT_EQ(ask(text, "print(t.times, [t values: 'force']);"), "(0, 0.5, 1) (1.5, 2500.25, -3)\n")
            << text;
    }
}

TEST_F(Tables, DamageNamesItsPlace) {
    EXPECT_THAT(ask("t,v\n0,1\n1,*****\n2,3\n", ""), StartsWith("data:3:3: error: `*****` is not a number"));
    EXPECT_THAT(ask("t,v\n0,1\n1,2,3\n2,3\n", ""), StartsWith("data:3: error: this row has 3 cells, not 2"));
    EXPECT_THAT(ask("t,v\n0,1\n", "print([t column: 'V2']);"), HasSubstr("its columns are t, v"));
}

TEST_F(Tables, ClockStampsKeepTheirNanoseconds) {
    EXPECT_EQ(ask("timestamp,v\n1700000000000000001,1\n1700000000000000004,2\n", "print(t.times);"),
              "(0, 3e-09)\n");
    EXPECT_EQ(ask("date,v\n2026-02-28 23:59:59.5,1\n2026-03-01 00:00:01,2\n", "print(t.times, t.time_unit);"),
              "(0, 1.5) s\n");
}

TEST_F(Tables, LoggersAndSpreadsheetsLoseNoRows) {
    EXPECT_EQ(ask("Date,Time,v\n2026-03-01,22:00:00,1\n2026-03-01,23:00:00,2\n2026-03-02,00:00:00,3\n",
                  "print(t.times);"),
              "(0, 3600, 7200)\n");
    EXPECT_EQ(ask("Time,v\n23:59:59,1\n00:00:01,2\n", "print(t.times);"), "(0, 2)\n");
    EXPECT_EQ(ask("T,P\n300,1\n280,2\n310,3\n", "print(t.rows);"), "3\n");
    EXPECT_EQ(ask("v,t\n#DIV/0!,0\n2,1\n", "print([t values: 'v']);"), "(nan, 2)\n");
    EXPECT_EQ(ask("t;n;v [\xB0"
                  "C]\n0,5;1.234;1\n1,5;999;2\n",
                  "print([t values: 'n'], [t unit_of: 'v']);"),
              "(1234, 999) °C\n");
    EXPECT_EQ(ask("t,v\u00A0[m]\n0,1\n", "print([t values: 'v'], [t unit_of: 'v']);"), "(1,) m\n");
    EXPECT_THAT(ask("time,v\n0 s,1\n1 s,2\n", ""), HasSubstr("warning: the column \"time\" is text"));
    EXPECT_THAT(ask("0 1\n1 2\n&\n0 5\n1 6\n", "print([t values: 1]);"),
                testing::AllOf(HasSubstr("data:4: warning"), HasSubstr("(1, 2)")));
}

TEST_F(Tables, APlayOfTwoUnitsOfTimeGetsAWarning) {
    write("steps.csv", "step,v\n0,1\n100,2\n");
    const std::string play =
        "TABLE new: s file= 'steps.csv'; SCENE new: film cues= [PLAY new! liaison= (t, s)] start!;";
    EXPECT_THAT(ask("time [ps],v\n0,1\n1,2\n", play), HasSubstr("counts in ps"));
    EXPECT_EQ(ask("time [ps],v\n0,1\n1,2\n", "t time_scale= 0.01;" + play), "");
}

TEST_F(Tables, AnXvgIsNamedByItsLegends) {
    EXPECT_EQ(
        ask(sample("energy.xvg"), "t time= 1; print(t.columns, [t reading: 'Potential'], t.time_unit);"),
        "(Time, Potential, Kinetic En.) -101 kJ/mol ps\n");
}

TEST_F(Tables, ALammpsLogJoinsItsRuns) {
    EXPECT_EQ(ask(sample("log.lammps"), "print(t.times, [t values: 'temp'], [t values: 'Press']);"),
              "(0, 10, 20) (3, 2.5, 2) (nan, 0.5, 0.75)\n");
}

TEST_F(Tables, NumpysOwnFilesAreRead) {
    write("make.py", R"(
import numpy as np
rows = np.array([[0, 5], [1, 6], [2, 8]])
np.save("plain.npy", rows.astype("<f8"))
np.save("odd.npy", np.asfortranarray(rows.astype(">i2")))
np.save("named.npy", np.array([(0, 5), (1, 6), (2, 8)], dtype=[("time", "f4"), ("v", "u1")]))
np.savez_compressed("both.npz", time=rows[:, 0], v=rows[:, 1])
np.save("objects.npy", np.array([{}, {}]))
)");
    ASSERT_EQ(shell("/usr/bin/python3 make.py").status, 0);
    for (const std::string name : {"plain.npy", "odd.npy", "named.npy", "both.npz"})
        EXPECT_EQ(printed("TABLE new: t file= '" + name + "'; print(t.times, [t values: 1]);"),
                  "(0, 1, 2) (5, 6, 8)")
            << name;
    EXPECT_THAT(run("TABLE new: t file= 'objects.npy';").messages, HasSubstr("cannot be a table"));
}

TEST_F(Tables, AColumnDrivesASlotWithItsFactorAndUnit) {
    EXPECT_EQ(ask("t,lift [mm]\n0,0\n2,500\n",
                  "ACTOR new: a position.y~ [t column: 'lift']; t time= 1; print(a.position.y, [t reading: "
                  "'lift']);"
                  "t factor: ('lift', 0.001) unit: ('lift', 'm'); print(a.position.y, [t reading: 'lift']);"),
              "250 250 mm\n0.25 0.25 m\n");
}

TEST_F(Tables, AScriptAsksAboutTheWholeRun) {
    EXPECT_EQ(ask("t,a,b\n0,1,9\n1,,8\n2,7,3\n3,7,1\n",
                  "print(t.rows, [t peak: 'a'], [t time_of_peak: 'a'], [t lowest: 'b'], [t mean: 'a'], "
                  "[t first_time: (('a', 'b'), |a, b| a > b)], [t first_time: ('b', |b| b > 10)]);"),
              "4 7 2 1 5 2 nil\n");
}

TEST_F(Tables, AScriptWritesATableThatReadsBack) {
    const std::string script =
        "TABLE new: t columns= ('time [s]', 'x', 'y', 'note'); t add_row: (0, (1, 0.1), 'a, \"b\"') add_row: "
        "(1, (2, 0.2), '=1+1') save: 'out.csv';";
    EXPECT_EQ(printed(script), "");
    EXPECT_EQ(read_file("out.csv"), "time [s],x,y,note\n0,1,0.1,\"a, \"\"b\"\"\"\n1,2,0.2,'=1+1\n");
    EXPECT_EQ(printed("TABLE new: t file= 'out.csv'; print([t values: 'y'], [t column: 'note']);"),
              "(0.1, 0.2) a, \"b\"");
    write("save.osc", script);
    EXPECT_EQ(shell("rm out.csv; oscar check save.osc --quiet; oscar save.osc --safe 2>/dev/null; echo $?; "
                    "ls out.csv 2>/dev/null")
                  .printed,
              "1\n");
}

}  // namespace
}  // namespace oscar::test
