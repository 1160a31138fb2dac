#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

using Json = nlohmann::json;
using KnownAnswers = Workspace;

/// The script that prints a fact of `p`. Nothing for one that only `inspect` tells.
std::optional<std::string> question_for(const Json& fact) {
    const std::string what = fact["what"];
    const std::string of = fact.value("of", "");
    const std::string step = fmt::format("p step= {};", fact.value("step", 0));
    const std::string id =
        of.starts_with("index ") ? "p.ids[" + of.substr(6) + "]" : (of.empty() ? "" : of.substr(3));
    const std::map<std::string, std::string> questions{
        {"steps", "p.steps"},
        {"timestep_numbers", "p.times"},

        {"points", "p.count"},
        {"bounds", "p.bounds"},
        {"unwrapped_bounds", "[p unwrap= true].bounds"},
        {"position", "[p point: " + id + "]"},
        {"unwrapped_position", "[p unwrap= true point: " + id + "]"},
        {"name", "[p value_of: ('name', " + id + ")]"},
        {"cell", "p.cell"},
        {"cell_origin", "p.cell_origin"}};
    if (what == "time" || what == "times" || what == "range") return std::nullopt;
    return step + "print(" + questions.at(what) + ");";
}

TEST_F(KnownAnswers, EveryFactAboutParticlesHolds) {
    NEED_SHARED();
    const Json answers = Json::parse(read_file(shared_path("data/expected.json")));
    int held = 0;
    for (const Json& data : answers["datasets"]) {
        if (data["family"] != "particles") continue;
        std::string open =
            "PARTICLES new: p file= '" + shared_path("data/" + data["open"].get<std::string>()) + "'";
        if (data.contains("topology"))
            open += " topology= '" + shared_path("data/" + data["topology"].get<std::string>()) + "'";
        for (const Json& fact : data["facts"]) {
            SCOPED_TRACE(data["open"].dump() + fact.dump());
            if (fact["what"] == "time") {
                const Json stated = Json::parse(
                    shell("oscar inspect --json " + shared_path("data/" + data["open"].get<std::string>()))
                        .printed)["times"];
                EXPECT_NEAR(stated[fact["step"].get<std::size_t>()], fact["value"],
                            1e-5 * fact["value"].get<double>());
            }
            const std::optional<std::string> question = question_for(fact);
            if (!question) continue;
            const Outcome outcome = run(open + ";" + *question);
            ASSERT_EQ(outcome.status, 0) << outcome.messages;
            ++held;
            if (fact["value"].is_string()) {
                EXPECT_EQ(trimmed(outcome.printed), fact["value"].get<std::string>());
                continue;
            }
            std::vector<double> wanted = fact["value"].is_array() ? fact["value"].get<std::vector<double>>()
                                                                  : std::vector{fact["value"].get<double>()};
            const std::string what = fact["what"];
            const bool is_in_nm = data["units"].get<std::string>().starts_with("nm") &&
                                  (what == "bounds" || what == "position" || what == "cell");
            double largest = 0;
            for (std::size_t i = 0; i < wanted.size(); ++i) {
                if (is_in_nm && (what != "cell" || i < 3)) wanted[i] *= 10;
                largest = std::max(largest, std::abs(wanted[i]));
            }
            const double slack =
                fact["value"].is_number_integer()
                    ? 0
                    : largest * fact.value("tolerance", data["tolerance"].get<double>()) + 1e-9;
            EXPECT_THAT(numbers_in(outcome.printed), testing::Pointwise(testing::DoubleNear(slack), wanted));
        }
    }
    EXPECT_GT(held, 150);
}

/// The script that prints a fact of `f`. Nothing for one that the shared check reads from `inspect`.
std::optional<std::string> field_question_for(const Json& fact) {
    const std::string what = fact["what"];
    const std::string of = fact.value("of", "");
    const std::string id = of.substr(std::min<std::size_t>(3, of.size()));
    const std::map<std::string, std::string> questions{
        {"parts", "max(count(f.parts), 1)"},
        {"range", fmt::format("[f minimum: '{0}'], [f maximum: '{0}']", of)},
        {"position", "[f point: " + id + "]"},
        {"displacement", "[f value_of: ('DISP', " + id + ")]"},
        {"displaced_bounds", "[f warp_by= 'DISP'].bounds"}};
    if (!questions.contains(what)) return std::nullopt;
    return fmt::format("f step= {}; print({});", fact.value("step", 0), questions.at(what));
}

TEST_F(KnownAnswers, V5_EveryFactAboutFieldsHolds) {
    NEED_SHARED();
    const Json answers = Json::parse(read_file(shared_path("data/expected.json")));
    int held = 0;
    for (const Json& data : answers["datasets"]) {
        for (const Json& fact : data["family"] == "fields" ? data["facts"] : Json::array()) {
            const std::optional<std::string> question = field_question_for(fact);
            // A case's patches are parts too, though they are read only when they are asked for.
            if (!question || (fact["what"] == "parts" && data["format"] == "openfoam")) continue;
            SCOPED_TRACE(data["open"].dump() + fact.dump());
            const std::vector<double> wanted = fact["value"].is_array()
                                                   ? fact["value"].get<std::vector<double>>()
                                                   : std::vector{fact["value"].get<double>()};
            const double largest = std::max(std::ranges::max(wanted), -std::ranges::min(wanted));
            EXPECT_THAT(numbers_in(printed("FIELD new: f file= '" +
                                           shared_path("data/" + data["open"].get<std::string>()) + "';" +
                                           *question)),
                        testing::Pointwise(testing::DoubleNear(largest * 1e-5 + 1e-12), wanted));
            ++held;
        }
    }
    EXPECT_GT(held, 75);
}

TEST_F(KnownAnswers, TheSharedCheckPasses) {
    NEED_SHARED();
    for (const char* family : {"particles", "fields"}) {
        const Outcome outcome = shell("python3 " + shared_path("data/check") + " oscar " + family);
        EXPECT_EQ(outcome.status, 0) << outcome.printed << outcome.messages;
    }
}

TEST_F(KnownAnswers, LysozymeHasItsHelicesAndItsSheet) {
    NEED_SHARED();
    const std::string open =
        "PARTICLES new: p file= '" + shared_path("data/particles/gro/lysozyme.gro") + "';";
    const auto count = [&](const std::string& selection) {
        return printed(open + "print([p count_of: 'name CA and " + selection + "']);");
    };
    // As deposited with the structure 1AKI, less the ends, on which methods differ.
    EXPECT_EQ(count("helix and resid 6 to 13 26 to 34 90 to 98"), "26");
    EXPECT_EQ(count("sheet and resid 43 to 45 51 to 53"), "6");
    EXPECT_EQ(count("coil and resid 66 to 73"), "8");
}

}  // namespace
}  // namespace oscar::test
