#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/file.hpp"
#include "base/text.hpp"
#include "formats/models/model_formats.hpp"
#include "formats/models/rib_requests.hpp"
#include "formats/models/universal_file.hpp"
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

TEST_F(KnownAnswers, EveryFactAboutFieldsHolds) {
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
            const Outcome outcome =
                run("FIELD new: f file= '" + shared_path("data/" + data["open"].get<std::string>()) + "';" +
                    *question);
            // Notes name what is not read, such as fluxes and side sets.
            EXPECT_THAT(outcome.messages, Not(testing::ContainsRegex("warning|error")));
            EXPECT_THAT(numbers_in(outcome.printed),
                        testing::Pointwise(testing::DoubleNear(largest * 1e-5 + 1e-12), wanted));
            ++held;
        }
    }
    EXPECT_GT(held, 75);
}

/// The statements that print a fact of a mechanism `m`. Nothing for one that the shared check asks.
std::optional<std::string> mechanism_question_for(const Json& data, const Json& fact) {
    const std::string what = fact["what"];
    const std::string of = fact.value("of", " ");
    const int step = fact.value("step", 0);
    if (data["format"] == "urdf") {
        const auto is_pose = [&](const Json& one) {
            return one["what"] == "joint_values" && one["step"] == step;
        };
        const std::vector<double> pose = (*std::ranges::find_if(data["facts"], is_pose))["value"];
        const std::string posed = fmt::format("m pose= ({});", fmt::join(pose, ","));
        if (what == "bounds" || what == "joint_values")
            return posed + (what == "bounds" ? "print(m.bounds);" : "print(m.pose);");
        if (what != "rotation") return std::nullopt;
        return posed + "let w = [m link: '" + of.substr(5) +
               "'].world_matrix; print(map(range(9), |i| w[floor(i / 3)][i % 3]));";
    }
    const std::string path = "let path = map(range(m.steps), |i| [m step= i].position);";
    const std::map<std::string, std::string> questions{
        {"time_step", "print(m.times[1]);"},
        {"duration", "print(m.duration);"},
        {"frame_number", fmt::format("print(m.times[{}]);", step)},
        {"path_length", path + "print(sum(map(range(m.steps - 1), |i| length(path[i + 1] - path[i]))));"},
        {"bounds",
         path + "for a in range(3) { print(min(map(path, |p| p[a])), max(map(path, |p| p[a]))); }"}};
    if (!questions.contains(what) || (what == "bounds" && data["format"] == "bvh")) return std::nullopt;
    return questions.at(what);
}

void expect_fact(const std::vector<double>& found, const Json& fact) {
    const std::vector<double> wanted = fact["value"].is_array() ? fact["value"].get<std::vector<double>>()
                                                                : std::vector{fact["value"].get<double>()};
    const double largest = std::max(std::ranges::max(wanted), -std::ranges::min(wanted));
    EXPECT_THAT(found, testing::Pointwise(
                           testing::DoubleNear(fact["value"].is_number_integer() ? 0 : largest * 1e-4 + 1e-9),
                           wanted));
}

TEST_F(KnownAnswers, EveryFactAboutMechanismsHolds) {
    NEED_SHARED();
    const Json answers = Json::parse(read_file(shared_path("data/expected.json")));
    int held = 0;
    for (const Json& data : answers["datasets"]) {
        if (data["family"] != "mechanisms") continue;
        const std::string path = shared_path("data/" + data["open"].get<std::string>());
        const std::string open = fmt::format(
            "{} new: m file= '{}';",
            data["format"] == "urdf" ? "ROBOT" : (data["format"] == "bvh" ? "MOCAP" : "POSES"), path);
        for (const Json& fact : data["facts"]) {
            SCOPED_TRACE(path + fact.dump());
            const std::string what = fact["what"];
            // Clock stamps become seconds from the first, which `duration` checks.
            if (what == "timestamp" || what == "position" || (what == "rotation" && !fact.contains("of")))
                continue;
            ++held;
            if (what == "joint_names") {
                EXPECT_EQ(printed(open + "print(m.joints);"), "(" + joined(fact["value"]) + ")");
            } else if (const auto question = mechanism_question_for(data, fact)) {
                expect_fact(numbers_in(printed(open + *question)), fact);
            } else {
                expect_fact(numbers_in(Json::parse(shell(fmt::format("oscar inspect --json --step {} {}",
                                                                     fact.value("step", 0), path))
                                                       .printed)[what]
                                           .dump(0)),
                            fact);
            }
        }
    }
    EXPECT_GT(held, 55);
}

/// Nothing for a fact that the shared check asks.
std::optional<std::vector<double>> model_fact(const formats::ModelFile& file, const Json& fact) {
    const std::string what = fact["what"];
    const std::string of = fact.value("of", "");
    const auto one = [](auto count) { return std::vector{static_cast<double>(count)}; };
    if (what == "requests" || what == "world_blocks") {
        const formats::RibFile rib(
            file.path.ends_with("bike.rib") && what == "requests"
                ? formats::ModelFile{"",
                                     formats::DataFile(shared_path("data/models/rib/bikeData.rib.gz"), true)
                                         .read_all()}
                : file);
        const auto count =
            std::ranges::count(rib.requests, of.empty() ? "WorldBegin" : of, &formats::RibRequest::name);
        // The answers count what one world of several draws.
        return one(file.path.ends_with("vase.rib") && !of.empty() ? count / 3 : count);
    }
    if (what == "cells" && !of.empty())
        return one(std::ranges::count(formats::UniversalFile::read(file).elements, std::stoi(of.substr(13)),
                                      &formats::UniversalFile::Element::type));
    if (what == "position") {
        const Vec3 place = formats::UniversalFile::read(file).nodes.at(std::stoi(of.substr(3)));
        return std::vector{place.x, place.y, place.z};
    }
    if (what == "parts") {
        // The answers count shapes with no faces too.
        std::string packed = file.bytes;
        std::erase_if(packed,
                      [](char sign) { return sign == ' ' || sign == '\t' || sign == '\r' || sign == '\n'; });
        std::size_t empty = 0;
        for (std::size_t at = packed.find("coordIndex[]"); at != std::string::npos;
             at = packed.find("coordIndex[]", at + 1))
            ++empty;
        return one(formats::read_model(file).meshes.size() + empty);
    }
    if (what == "polygons") return one(formats::read_model(file).info.cells);
    return std::nullopt;
}

TEST_F(KnownAnswers, EveryFactAboutModelsHolds) {
    NEED_SHARED();
    const Json answers = Json::parse(read_file(shared_path("data/expected.json")));
    int held = 0;
    for (const Json& data : answers["datasets"]) {
        for (const Json& fact : data["family"] == "models" ? data["facts"] : Json::array()) {
            const std::string path = shared_path("data/" + data["open"].get<std::string>());
            SCOPED_TRACE(path + fact.dump());
            const auto found = model_fact(
                {path, read_file(path), [](const auto&, const auto&) { return std::nullopt; }}, fact);
            if (found) expect_fact(*found, fact);
            held += found ? 1 : 0;
        }
    }
    EXPECT_GT(held, 60);
}

TEST_F(KnownAnswers, TheSharedCheckPasses) {
    NEED_SHARED();
    for (const char* family : {"particles", "fields", "mechanisms", "models"}) {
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
