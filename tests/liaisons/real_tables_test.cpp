#include <fmt/core.h>

#include <cmath>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

// Files from real writers, held to the answers that tests/real/FORMAT/make.py has had from elsewhere.

namespace oscar::test {
namespace {

class RealTables : public Workspace {
protected:
    /// `maker` is a message that makes `it`, up to the slot that takes the file. Only `noted` may get a
    /// message.
    void check(const std::string& format, const std::string& maker, double tolerance,
               const std::string& noted = "") const {
        const std::string folder = source_path("tests/real/" + format + "/");
        const std::string answers = read_file(folder + "expected.tsv");
        ASSERT_NE(answers, "");
        for (std::string_view rest = answers; !rest.empty();) {
            std::string_view line = take_line(rest);
            const std::string file(take_word(line));
            const std::string_view script = line.substr(0, line.rfind('\t'));
            SCOPED_TRACE(fmt::format("{}:{}", file, script));
            const Outcome outcome = run(fmt::format("{} '{}{}'; {}", maker, folder, file, script));
            EXPECT_THAT(outcome.messages, testing::Conditional(file == noted, HasSubstr("note: "), ""));
            expect_near(numbers_in(outcome.printed), numbers_in(std::string(line.substr(script.size()))),
                        tolerance);
        }
    }

    static void expect_near(const std::vector<double>& found, const std::vector<double>& right,
                            double tolerance) {
        ASSERT_EQ(found.size(), right.size());
        double scale = 0;
        for (const double number : right) scale = std::fmax(scale, std::abs(number));
        for (std::size_t i = 0; i < right.size(); ++i)
            EXPECT_THAT(found[i], testing::NanSensitiveDoubleNear(right[i], tolerance * scale)) << "at " << i;
    }
};

// Each tolerance is that of the digits that the writer prints.

TEST_F(RealTables, LammpsLogsAndAveragesAgreeWithWhatItPrintsApart) {
    check("lammps_log", "TABLE new: it file=", 1e-5, "reset.log");
}

TEST_F(RealTables, OpenFoamsForcesAndProbesAgreeWithItsLogAndFields) {
    check("foam_tables", "TABLE new: it file=", 1e-7);
}

TEST_F(RealTables, WhatPandasWritesIsItsFrame) {
    check("pandas", "TABLE new: it file=", 1e-9);
}

TEST_F(RealTables, WhatNumpySavesIsItsArray) {
    check("numpy", "TABLE new: it file=", 1e-7);
}

TEST_F(RealTables, PoseLogsTurnAsScipySays) {
    check("pose_logs", "POSES new: it file=", 1e-8, "no_w.csv");
}

TEST_F(RealTables, ARobotsLinksAreWhereForwardKinematicsPutsThem) {
    check("urdf", "ROBOT new: it file= '" + source_path("tests/real/urdf/robot.urdf") + "' motion=", 1e-8);
}

TEST_F(RealTables, ASkeletonsJointsAreWhereBlenderPutsThem) {
    check("bvh", "MOCAP new: it file=", 1e-5);
}

}  // namespace
}  // namespace oscar::test
