#pragma once

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <sstream>

#include "base/file.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {

/// For tests of what solvers have written. See the scripts in tests/real, which make the files.
class SolverFiles : public Workspace {
protected:
    static std::string real(const std::string& name) { return source_path("tests/real/" + name); }

    static void copy_real(const std::string& name, const std::string& to) {
        std::filesystem::copy(real(name), to, std::filesystem::copy_options::recursive);
    }

    static void put(const std::filesystem::path& path, const std::string& bytes) {
        if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path());
        write(path, bytes);
    }

    /// The first `from` in the file becomes `to`.
    static void change(const std::string& path, const std::string& from, const std::string& to) {
        std::string text = read_file(path);
        ASSERT_NE(text.find(from), std::string::npos) << from;
        write(path, text.replace(text.find(from), from.size(), to));
    }

    /// The file is `f`, at its last step.
    Outcome ask(const std::string& file, const std::string& questions) const {
        return run(fmt::format("FIELD new: f file= '{}' step= -1; print({});", file, questions));
    }

    /// Each line of the answers has a part, or `*` for all, a quantity, and its least and greatest value.
    void expect_answers(const std::string& file, const std::string& answers, int step = -1) const {
        std::string script = fmt::format("FIELD new: f file= '{}' step= {};", file, step);
        std::vector<std::pair<std::string, std::array<double, 2>>> ranges;
        std::istringstream lines(read_file(real(answers)));
        std::array<double, 2> range{};
        for (std::string part, quantity; lines >> part >> quantity >> range[0] >> range[1];) {
            const std::string of = part == "*" ? "f" : fmt::format("[PARTS new! of= f names= '{}']", part);
            script += fmt::format("print([{0} minimum: '{1}'], [{0} maximum: '{1}']);", of, quantity);
            ranges.emplace_back(fmt::format("{} {} in {}", part, quantity, file), range);
        }
        const Outcome outcome = run(script);
        const std::vector<double> numbers = numbers_in(outcome.printed);
        EXPECT_THAT(outcome.messages, Not(HasSubstr("warning")));
        ASSERT_FALSE(ranges.empty());
        ASSERT_EQ(numbers.size(), 2 * ranges.size()) << outcome.messages;
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            const auto& [name, right] = ranges[i / 2];
            // CalculiX extrapolates to its nodes with weights of five figures.
            EXPECT_NEAR(numbers[i], right[i % 2], 1e-4 * std::max(-right[0], right[1]) + 1e-9) << name;
        }
    }
};

}  // namespace oscar::test
