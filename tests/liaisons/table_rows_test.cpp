#include <fmt/core.h>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

// The rows and times of tables, pose logs, joint logs and tables of particles.

namespace oscar::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::StartsWith;

class RowsOfTables : public Workspace {
protected:
    /// The messages, and then what the expressions print of `it`.
    std::string ask(const std::string& bytes, const std::string& questions,
                    const std::string& maker = "TABLE new: it file=") const {
        write("data", bytes);
        const Outcome outcome = run(fmt::format("{} 'data'; print({});", maker, questions));
        return outcome.messages + outcome.printed;
    }
    std::string ask_poses(const std::string& bytes, const std::string& questions) const {
        return ask(bytes, questions, "POSES new: it file=");
    }
    std::string ask_robot(const std::string& bytes, const std::string& questions) const {
        write("r.urdf",
              "<robot name='r'><link name='a'/><link name='b'/><link name='c'/>"
              "<joint name='lift' type='prismatic'><parent link='a'/><child link='b'/></joint>"
              "<joint name='grip' type='prismatic'><parent link='b'/><child link='c'/></joint></robot>");
        return ask(bytes, questions, "ROBOT new: it file= 'r.urdf' motion=");
    }
    /// What each of the four readers says of the times of rows that start with these cells.
    std::vector<std::string> times_by_each(const std::string& heading,
                                           const std::vector<std::string>& stamps) const {
        std::string text = heading + ",x,y,z,lift,grip,id\n";
        for (const std::string& stamp : stamps) text += stamp + ",1,2,3,4,5,6\n";
        return {ask(text, "it.times"), ask_poses(text, "it.times"), ask_robot(text, "it.times"),
                ask(text, "it.times", "PARTICLES new: it file=")};
    }
};

TEST_F(RowsOfTables, PandasHeadersWithNoNameAreNoRows) {
    write("a.txt", "   time    F\n0   0.0  3.1\n1   0.5 -2.0\n2   2.0  7.0\n");
    EXPECT_EQ(printed("TABLE new: t file= 'a.txt'; print(t.times, [t values: 'F']);"),
              "(0, 0.5, 2) (3.1, -2, 7)");
    write("a.csv", "0,1,2\n10.9,10.5,10.7\n10.1,10.6,10.3\n");
    const Outcome outcome = run("print([[TABLE new! file= 'a.csv'] values: 1]);");
    EXPECT_EQ(outcome.printed, "(10.5, 10.6)\n");
    EXPECT_THAT(outcome.messages, HasSubstr("a.csv:1: warning: this line counts the columns"));
}

TEST_F(RowsOfTables, EveryReaderFindsTheSameTimes) {
    for (const auto& [heading, stamps] : std::vector<std::pair<std::string, std::vector<std::string>>>{
             {"sec,nanosec", {"12,750000000", "13,0", "14,250000000"}},
             {"header.stamp.nsecs,header.stamp.secs",
              {"750000000,1700000000", "0,1700000001", "250000000,1700000002"}},
             {"tv_sec,tv_usec", {"1700000000,750000", "1700000001,0", "1700000002,250000"}},
             {"time_s,time_ms", {"0,0", "0.25,250", "1.5,1500"}},
             {"%time,field.header.seq", {"12000000000,1", "12250000000,2", "13500000000,3"}},
             {"timestamp_us", {"1700000000750000", "1700000001000000", "1700000002250000"}},
             {"Date,Time",
              {"28.02.2026,11:59:59.75 PM", "01.03.2026,12:00:00 AM", "01.03.2026,12:00:01.25 AM"}},
             {"Time", {"23:59:59.75", "00:00:00", "00:00:01.25"}},
             {"frame,sim_time", {"7,0", "8,0.25", "9,1.5"}}}) {
        EXPECT_THAT(times_by_each(heading, stamps), testing::Each(EndsWith("(0, 0.25, 1.5)\n"))) << heading;
    }
    EXPECT_THAT(times_by_each("time", {"0", "#DIV/0!", "2"}),
                testing::Each(AllOf(StartsWith("data:3:"), HasSubstr("every row needs its time"))));
    EXPECT_THAT(times_by_each("note,time", {"\"a\n\nb\",0", "#12,1", "\"\"\"\n\",2"}),
                testing::Each(EndsWith("(0, 1, 2)\n")));
}

TEST_F(RowsOfTables, EveryReaderLeavesTimesThatAreNoClockStamps) {
    // Poses are always in seconds.
    EXPECT_THAT(times_by_each("time_ns", {"5000000000", "6000000000"}),
                testing::Each(testing::AnyOf(EndsWith("(5000000000, 6000000000)\n"), EndsWith("(5, 6)\n"))));
    for (const char* heading : {"time (ms)", "time (msec)", "time_msec"}) {
        EXPECT_THAT(times_by_each(heading, {"1700000000", "1700001000"}),
                    testing::Each(testing::AnyOf(EndsWith("(1700000000, 1700001000)\n"),
                                                 EndsWith("(1700000, 1700001)\n"))))
            << heading;
    }
}

TEST_F(RowsOfTables, ALastRowWithNoLineEndIsKeptUnlessItCannotBeWhole) {
    const std::string start = "t,id,x,y\n0,0,0,0.125\n1,0,0,0.375\n2,0,0,0.625\n";
    for (const char* maker : {"TABLE new: it file=", "POSES new: it file=", "PARTICLES new: it file="}) {
        EXPECT_EQ(ask(start + "3,0,0,0.875", "it.steps", maker), "4\n") << maker;
        EXPECT_THAT(ask(start + "3,0,0,0.5", "it.steps", maker),
                    AllOf(HasSubstr("may be cut short"), EndsWith("4\n")))
            << maker;
        for (const char* cut : {"3,0,0,5e-", "3,0", "3,0\n", "3,0,0,\"0.5"})
            EXPECT_THAT(ask(start + cut, "it.steps", maker),
                        AllOf(HasSubstr("is cut short"), EndsWith("3\n")))
                << maker << cut;
    }
}

TEST_F(RowsOfTables, NotesMayBeEmptyLackingOrLate) {
    for (const char* rows : {"0,1,0,0,go\n1,2,0,0,\n2,3,0,0,\n", "0,1,0,0\n1,2,0,0,ok\n2,3,0,0\n"}) {
        EXPECT_EQ(ask(std::string("t,x,y,z,note\n") + rows, "[it values: 'x']"), "(1, 2, 3)\n") << rows;
        EXPECT_EQ(ask_poses(std::string("t,x,y,z,note\n") + rows, "it.times"), "(0, 1, 2)\n") << rows;
    }
    std::string late = "t,v,note\n";
    for (int row = 0; row < 300; ++row) late += fmt::format("{},1,\n", row);
    EXPECT_EQ(ask(late + "300,1,stop\n", "[it values: 'note'][300]"), "stop\n");
}

TEST_F(RowsOfTables, FailedFormulasAreMissingValuesInAnyColumn) {
    EXPECT_EQ(ask("a,b\n#N/A,#REF!\n2,#WERT!\nErr:502,3\n", "[it values: 'a'], [it values: 'b']"),
              "(nan, 2, nan) (nan, nan, 3)\n");
    EXPECT_THAT(ask_poses("x,y,z,t\n0,0,0,0\n#N/A,0,0,1\n4,0,0,2\n", "it.times"),
                AllOf(StartsWith("data:3: warning: this row lacks a number"), EndsWith("(0, 2)\n")));
    EXPECT_THAT(ask("0 1 0 0 0 0 0 0\n#REF! 1 0 0 0 0 0 0\n2 1 0 0 0 0 0 0\n", "it.times",
                    "ROBOT new: it transfile="),
                StartsWith("data:2:1: error: `#REF!` is not a number"));
}

TEST_F(RowsOfTables, WhatATableSavesReadsBackTheSame) {
    const std::string report =
        "print(t.columns, t.times); for name in t.columns { for cell in [t values: name] { print('<', cell, "
        "'>', cell == text(cell)); } }";
    const auto expect_same = [&](const std::string& making) {
        for (const std::string file : {"out.csv", "out.tsv"}) {
            const std::string saved = printed(fmt::format("{} t save: '{}'; {}", making, file, report));
            EXPECT_EQ(printed(fmt::format("TABLE new: t file= '{}'; {}", file, report)), saved)
                << making << file;
        }
    };
    for (const char* text : {R"(a\nb)", R"(\n)", R"(a\"\n\"b)", R"(\")", "007", "NA", "true", " a ", "1 2",
                             "-x", "'5", "it's", "#1", "%", "12:30", "(1 2)", "a,b;c", "1,5", "***"})
        expect_same(
            fmt::format("TABLE new: t columns= ('note', 'time', 'more') add_row: (\"{0}\", 0, \"{0}\") "
                        "add_row: (\"{0}\", 1, 'z');",
                        text));
    for (const char* file :
         {"0 5\n1 6\n", "stamp,v\n1700000000000000001,1\n1700000000000000004,2\n",
          "Date,Time,v\n2026-02-28,23:59:59.5,1\n2026-03-01,00:00:01,2\n",
          "%time,field.v\n12000000000,1\n12500000000,2\n", "t,Cd,Cd(f),\"a, b [m]\"\n0,1,2,\n1,3,4,5\n"}) {
        write("data", file);
        expect_same("TABLE new: t file= 'data';");
    }
}

TEST_F(RowsOfTables, ParenthesesThatAreNoUnitsStayInNames) {
    EXPECT_EQ(ask("# Time\tCd\tCd(f)\tCl(front)\tCl(rear)\tmax(T)\tF(s)\tLoad(kN)\n0\t1\t2\t3\t4\t5\t6\t7\n",
                  "it.columns"),
              "(Time, Cd, Cd(f), Cl(front), Cl(rear), max(T), F, Load)\n");
}

TEST_F(RowsOfTables, OpenFoamsNestedVectorsAndTensorsBecomeColumns) {
    EXPECT_EQ(ask("# Forces\n# CofR : (0 0 0)\n# Time forces(pressure viscous) moment(pressure viscous)\n"
                  "0.1\t((1 2 3) (4 5 6)) ((7 8 9) (10 11 12))\n",
                  "[it column: 'forces_viscous_y'], [it column: 'moment_pressure_z'], count(it.columns)"),
              "5 9 13\n");
    EXPECT_EQ(ask("# Time\tArea\tareaAverage(R)\n1\t9\t(1 2 3 4 5 6)\n",
                  "[it column: 'areaAverage(R)_xz'], [it column: 'areaAverage(R)_yy']"),
              "3 4\n");
    EXPECT_EQ(ask("# Probe 0 (0 0 0)\n# Probe 1 (9 9 9) # Not Found\n# Time 0 1\n1 5 -1e+300\n",
                  "it.columns, [it column: 'probe1']"),
              "(Time, probe0, probe1) nan\n");
}

TEST_F(RowsOfTables, HeadersAndRowsAboveTheTableAreNotLostInSilence) {
    EXPECT_EQ(ask("\"time\" \"v\"\n\"1\" 0 5\n\"2\" 0.5 6\n", "it.times, [it values: 'v']"),
              "(0, 0.5) (5, 6)\n");
    EXPECT_THAT(ask("a,b\n0,1,2\n1,3,4\n", "it.rows"),
                StartsWith("data:1: warning: this line has 2 names and the rows below have 3"));
    EXPECT_THAT(ask("0 1\n1 2 3\n2 3 4\n3 4 5\n", "it.rows"),
                StartsWith("data:1: warning: this line has 2 cells"));
}

TEST_F(RowsOfTables, AFirstColumnThatRisesUnevenlyIsNamedWhenTakenForTime) {
    const std::string walk = "0.3,5\n0.31,4\n0.5,6\n0.9,3\n";
    EXPECT_THAT(ask(walk, "it.duration"), HasSubstr("note: no column is named as time"));
    EXPECT_EQ(ask(walk, "it.duration", "TABLE new: it time_column= nil file="), "3\n");
    EXPECT_EQ(ask("0,5\n0.5,4\n1,6\n", "it.duration"), "1\n");
    EXPECT_EQ(ask("t_wall,time\n300,0\n290,2\n", "it.times"), "(0, 2)\n");
}

TEST_F(RowsOfTables, ColumnsWhoseNamesOnlyResembleTimeAreNotTheTime) {
    EXPECT_EQ(ask("minute,second\n0,58\n0,59\n1,0\n", "it.times"), "(0, 1, 2)\n");
    EXPECT_EQ(ask("time,time_ms\n5,0\n5,500\n6,1250\n", "it.times"), "(0, 0.5, 1.25)\n");
    EXPECT_EQ(ask_robot("base_x,base_y,lift,grip\n1,0,0,0\n3,0,0,0\n", "it.times"), "(0, 1)\n");
    EXPECT_EQ(ask("time,ms\n5,300\n6,100\n", "it.times"), "(5, 6)\n");
    EXPECT_EQ(ask("time_ms,v\n5,300\n6,100\n", "it.times, it.time_unit"), "(5, 6) ms\n");
}

TEST_F(RowsOfTables, BesideDecimalPointsACommaSeparatesThousands) {
    EXPECT_EQ(ask("t\tv\n0\t2,500\n0.5\t3\n", "[it values: 'v']"), "(2500, 3)\n");
    EXPECT_EQ(ask("t\tv\n0\t2,500\n0,5\t3\n", "[it values: 'v']"), "(2.5, 3)\n");
}

TEST_F(RowsOfTables, TheSetsOfAnXvgStandSideBySide) {
    EXPECT_EQ(ask("@ xaxis label \"Time (ps)\"\n@TYPE xydy\n@ s0 legend \"a\"\n@ s1 legend \"b\"\n0 1 0.1\n2 "
                  "3 0.2\n&\n0 5 0.3\n2 7 0.4\n&\n",
                  "it.columns, [it values: 'b']"),
              "(Time, a, a_dy, b, b_dy) (5, 7)\n");
}

TEST_F(RowsOfTables, ALammpsLogLosesNoRun) {
    const std::string start = "LAMMPS (2 Aug 2023)\n";
    const std::string memory = "Per MPI rank memory allocation (min/avg/max) = 3 | 3 | 3 Mbytes\n";
    const std::string loop = "Loop time of 1 on 1 procs for 10 steps with 4 atoms\n";
    EXPECT_EQ(
        ask(start + memory + "Time Temp\n 0 3\nWARNING: a\n 1 4\n" + loop + "Time Temp\n 1 4\n 2 5\n" + loop,
            "it.times, [it values: 'Temp']"),
        "(0, 1, 2) (3, 4, 5)\n");
    EXPECT_EQ(ask(start + memory +
                      "---\nkeywords: ['Step', 'My temp', ]\ndata:\n  - [0, 3, ]\nWARNING: a\n  - [10, 4, "
                      "]\n...\n" +
                      loop,
                  "it.times, [it values: 'My temp']"),
              "(0, 10) (3, 4)\n");
    EXPECT_EQ(ask(start + memory +
                      "Step A B C\n 0 3 3 3\nSHAKE stats (type/ave/delta/count) on step 10\n 1 0.9 0 64\n 1 "
                      "109 0\n 10 4 4 4\n" +
                      loop,
                  "it.times"),
              "(0, 10)\n");
    EXPECT_THAT(
        ask(start + memory + "Step Temp\n 0 3\n 10 4\n" + loop + memory + "Time Temp\n 1 4\n 2 5\n" + loop,
            "[it values: 'Temp']"),
        AllOf(HasSubstr("its rows are counted"), EndsWith("(3, 4, 4, 5)\n")));
    std::string scan = start;
    for (const char* energy : {"-1", "-3", "-2"}) scan += memory + "Step PotEng\n 0 " + energy + "\n" + loop;
    EXPECT_THAT(ask(scan, "[it values: 'PotEng']"), EndsWith("(-1, -3, -2)\n"));
    EXPECT_THAT(ask(start + memory + "Step A\n 0 1\n 10 2\n 20 3\n" + start + memory +
                        "Step A\n 10 4\n 20 5\n" + loop,
                    "[it values: 'A']"),
                AllOf(HasSubstr("the later steps win"), EndsWith("(1, 4, 5)\n")));
    EXPECT_THAT(ask(start + memory + "Step A\n 0 1\n" + loop + "Mine Yours\n 0 1\n" + loop, "it.rows"),
                HasSubstr("no thermodynamic output was found of the run"));
}

TEST_F(RowsOfTables, ARotationThatIsPartlyGivenIsCompletedOrNamed) {
    const std::string turned = "round(it.quaternion, 3)";
    EXPECT_EQ(ask_poses("t,x,y,qz,qw\n0,0,0,0.6,-0.8\n", turned), "(-0.8, 0, 0, 0.6)\n");
    EXPECT_THAT(ask_poses("t,x,y,z,qx,qy,qw\n0,0,0,0,0.5,0.6,0.55\n", turned),
                HasSubstr("the header lacks one of"));
    for (const std::string names :
         {"rx,ry,rz", "orientation.x,orientation.y,orientation.z", "q1,q2,q3", "heading,a,b"})
        EXPECT_THAT(ask_poses("t,x,y,z," + names + "\n0,0,0,0,0.1,0.2,0.3\n", turned),
                    HasSubstr("warning: the header does not say what kind of rotation"))
            << names;
    EXPECT_THAT(ask_poses("t,x,y,yaw\n0,0,0,10\n1,0,0,40\n", turned), HasSubstr("look like degrees"));
    EXPECT_THAT(ask_robot("t,lift,grip,base_qx,base_qy,base_qz\n0,1,0,0,0,0.70710678\n",
                          "round([it link: 'b'].world_position, 3)"),
                AllOf(HasSubstr("has no qw"), EndsWith("(0, 1, 0)\n")));
}

TEST_F(RowsOfTables, APoseIsTakenFromTheRightColumns) {
    EXPECT_EQ(ask_poses("t,target_pos_x,x,y,z [mm],pressure_z\n0,9,1,2,3,9\n", "it.position"), "(1, 2, 3)\n");
    EXPECT_EQ(ask_poses("t,x [m],y [m],z [mm]\n0,1,2,3000\n", "it.position"), "(1, 2, 3)\n");
    EXPECT_EQ(ask_poses("# format: t y x z\n0 1 2 3\n", "it.position"), "(2, 1, 3)\n");
    write("force.dat", "# Time (pressure_x pressure_y pressure_z)\n0.1 (1 2 3)\n");
    EXPECT_THAT(shell("oscar inspect force.dat").printed, HasSubstr("text table"));
}

TEST_F(RowsOfTables, AJointLogMayComeJointByJointOrWithLongGaps) {
    const std::string reach = "[it time= 1 link: 'c'].world_position.x";
    EXPECT_EQ(ask_robot("t,joint,position\n0,lift,0\n2,lift,2\n0,grip,0\n4,grip,40\n", reach), "11\n");
    EXPECT_EQ(ask_robot("t,lift,grip\n0,0,\n1,,\n2,,10\n4,4,\n", reach), "11\n");
}

TEST_F(RowsOfTables, EveryJointThatAStreamNamesMoves) {
    ask_robot("t,lift,grip\n0,0,0\n", "1");
    write("log.csv", "t,joint,position\n0,lift,1\n0,grip,10\n1,lift,2\n1,grip,20\n2,grip,30\n2,lift,3\n");
    write("film.osc",
          "ROBOT new: r file= 'r.urdf' motion= '-'; SCENE new: s cues= [PLAY new! liaison= r] "
          "tick_actions= { print([r link: 'c'].world_position.x); } start!;");
    const Outcome outcome = shell("cat log.csv | oscar film.osc --no-film");
    EXPECT_EQ(outcome.messages + outcome.printed, "11\n22\n33\n");
}

TEST_F(RowsOfTables, DatesWithSlashesAreTimeWhereTheirOrderShowsOrDoesNotMatter) {
    EXPECT_EQ(ask("date,v\n12/01/2026,1\n13/01/2026,2\n", "it.times, [it column: 'date']"),
              "(0, 86400) 12/01/2026\n");
    EXPECT_EQ(ask("date,v\n1/31/2026 11:00 PM,1\n2/1/2026 1:00 AM,2\n", "it.times"), "(0, 7200)\n");
    EXPECT_EQ(ask("date,v\n01/03/2026 10:00,1\n01/03/2026 10:01,2\n", "it.times"), "(0, 60)\n");
    EXPECT_EQ(ask("date,time,v\n12/01/2026,10:00,1\n14/01/2026,10:00,2\n", "it.times"), "(0, 172800)\n");
    EXPECT_THAT(ask("date,v\n01/03/2026,1\n02/03/2026,2\n", "it.times"),
                HasSubstr("whether days or months come first"));
}

TEST_F(RowsOfTables, WholeRunAnswersFollowEveryChange) {
    stresses_collector = true;
    EXPECT_EQ(
        printed(
            "TABLE new: t columns= ('time', 'v', 'w') add_row: (0, 1, 3) add_row: (1, 5, 2);"
            "let report = { print([t peak: 'v'], [t time_of_lowest: 'v'], [t mean: 'v'], [t values: 'v']); };"
            "report(); t add_row: (2, 9, 1); report(); t add_row: (2, 0, 0); report();"
            "t factor: ('v', -2); report(); t time_column= 'w'; report();"),
        "5 0 3 (1, 5)\n9 0 5 (1, 5, 9)\n5 2 2 (1, 5, 0)\n0 1 -4 (-2, -10, 0)\n0 1 -7.5 (0, -18, -10, -2)");
}

using HostileTables = RowsOfTables;

std::string npy_with(const std::string& type, const std::string& shape) {
    const std::string header =
        fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}\n", type, shape);
    return std::string("\x93NUMPY\1\0", 8) + static_cast<char>(header.size() % 256) +
           static_cast<char>(header.size() / 256) + header + std::string(16, '\0');
}

TEST_F(HostileTables, CountsInAnArraysHeaderAreCheckedAgainstTheFile) {
    EXPECT_EQ(ask(npy_with("'<f8'", "(2,)"), "it.rows"), "2\n");
    EXPECT_THAT(ask(npy_with("'<f8'", "(1,)"), "it.rows"),
                HasSubstr("warning: more follows the first array"));
    std::string nested = "'<f8'";
    for (int depth = 0; depth < 2000; ++depth) nested = fmt::format("[('a', {})]", nested);
    for (const auto& [type, shape, message] : std::vector<std::array<std::string, 3>>{
             {"'<f8'", "(99999999999999,)", "announces 99999999999999 rows"},
             {"'<f8'", "(1, 4294967296, 4294967296)", "more than 20000 columns"},
             {"'<f8'", "(-1,)", "damaged"},
             {"'<f8'", "(99999999999999, 0)", "holds no rows"},
             {"'<U999999'", "(99999999999999, 999999)", "announces"},
             {"[('a', [('b', '<f8', (2,))], (400000,))]", "(1,)", "announces a field"},
             {nested, "(1,)", "damaged"}})
        EXPECT_THAT(ask(npy_with(type, shape), "it.rows"), AllOf(HasSubstr("error"), HasSubstr(message)))
            << shape;
}

TEST_F(HostileTables, CountsAndNestingInTextAreRefusedOrBounded) {
    const std::string blocks = "# TimeStep Number-of-rows\n# Row a b\n0 1\n1 5 6\n";
    EXPECT_THAT(ask(blocks + "5 99999999999999\n1 7 8\n", "[it values: 'b[1]']"),
                AllOf(HasSubstr("data:5: warning: the last step is cut short"), EndsWith("(6,)\n")));
    EXPECT_THAT(ask(blocks + "5 -1\n", "it.rows"), StartsWith("data:5: error: a count of rows"));
    EXPECT_THAT(ask("t,v,note\n0,1,a\n1,2,\"b\n2,3,c\n3,4,d\n", "it.rows"),
                StartsWith("data:3: error: a quote in this row is never closed"));
    EXPECT_EQ(ask("# Time a\n0 " + std::string(100000, '(') + "1 2" + std::string(100000, ')') + "\n",
                  "[it column: 2]"),
              "2\n");

    std::string deep;
    std::string chain;
    for (int i = 0; i < 20000; ++i) {
        deep += "<a>";
        chain += fmt::format("<link name='{}'/>", i);
    }
    for (int i = 0; i < 20000; ++i) deep += "</a>";
    EXPECT_THAT(ask("<robot name='r'><link name='a'><visual>" + deep + "</visual></link></robot>", "1",
                    "ROBOT new: it file="),
                HasSubstr("nested more than 50 deep"));
    EXPECT_THAT(ask("<robot name='r'>" + chain + "</robot>", "1", "ROBOT new: it file="),
                HasSubstr("more than 10000 links"));
    const std::string skeleton =
        "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xscale\n}\nMOTION\nFrames: 2000000000\nFrame Time: "
        "1\n2\n";
    EXPECT_THAT(ask(skeleton, "it.steps", "MOCAP new: it file="),
                AllOf(HasSubstr("but holds 1"), HasSubstr("scale channels")));
}

}  // namespace
}  // namespace oscar::test
