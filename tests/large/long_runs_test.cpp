// Tests that a long run costs only what is shown of it: which steps are read, hashed and derived.

#include <fmt/core.h>

#include <filesystem>
#include <thread>

#include "engine/run.hpp"
#include "formats/particles/particle_files.hpp"
#include "formats/steps/data_source.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/recipes/registration.hpp"
#include "geometry/store/geometry_store.hpp"
#include "geometry/store/operations.hpp"
#include "geometry/store/stored_geometry.hpp"
#include "tests/support/sample_files.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {
namespace {

/// A triangle whose values are the square of the step's number, and which counts its readings.
class CountedRun final : public geometry::StepSource, public geometry::DataProvider {
public:
    const std::vector<double>& times() const override { return times_; }
    std::size_t step_count() const override { return times_.size(); }
    Moment moment(double time) const override { return moment_at(times_, time); }
    std::vector<double> first_times(std::size_t count) const override {
        return {times_.begin(), times_.begin() + static_cast<std::ptrdiff_t>(count)};
    }
    Digest step_key(std::size_t index, const geometry::WantedFields& /*wanted*/) const override {
        return hash_of(index);
    }
    std::uint64_t step_bytes() const override { return 0; }
    Location step_location(std::size_t /*index*/) const override { return {}; }
    Geometry read_step(std::size_t index, const geometry::WantedFields& /*wanted*/) const override {
        ++readings;
        const auto number = static_cast<float>(index);
        CellMesh mesh{{.points = std::vector<Vec3f>{{0, 0, 0}, {1 + growth * number, 0, 0}, {0, 2, 1}},
                       .fields = {Field::of("heat", std::vector<float>(3, number * number))}}};
        geometry::ConnectivityBuilder cells;
        cells.add_cell(triangle_cell, std::array{0, 1, 2});
        geometry::set_cells(mesh, std::move(cells));
        return mesh;
    }
    const StepSource& steps(const std::string& /*format*/, const DataName& /*data*/) override {
        return *this;
    }
    std::uint64_t largest_step_bytes() override { return 0; }
    Geometry stored_mesh(const std::string& /*name*/) override { return {}; }

    float growth = 0;
    mutable std::atomic<int> readings = 0;

private:
    std::vector<double> times_{0, 1, 2, 3};
};

std::atomic<int> stretchings = 0;

/// Multiplies the values by the triangle's width, which is linear in them only while the mesh stands still.
struct StretchOp {
    float factor = 3;

    static const geometry::OperationType type;
    static constexpr geometry::OperationTraits traits{.suits_steps = true};
    static bool is_linear() { return true; }
    CellMesh apply(CellMesh mesh) const {
        ++stretchings;
        mesh.fields[0] =
            Field::of("heat", std::vector<float>(3, factor * mesh.points[1].x * mesh.fields[0].values[0]));
        return mesh;
    }
    void fields(auto& visit) { visit(factor); }
};
OSCAR_OPERATION(StretchOp);

class CountedSteps : public testing::Test {
protected:
    static Recipe at(double time) {
        return {RunSource{.data = {{"run"}}, .time = time},
                {StretchOp(), geometry::CachePointOp(), geometry::UncolorOp()}};
    }
    float heat_at(double time) { return store.build(at(time))->common().fields[0].values[0]; }
    void SetUp() override { stretchings = 0; }
    void TearDown() override { set_memory_budget(0); }

    Notices notices;
    CountedRun data;
    geometry::GeometryStore store{data, "", notices};
};

TEST_F(CountedSteps, FramesBetweenStepsBlendTheResultsOfALinearOperation) {
    for (int frame = 0; frame <= 24; ++frame) {
        const double time = frame / 8.0;
        const double step = std::floor(time);
        EXPECT_FLOAT_EQ(heat_at(time), 3 * std::lerp(step * step, (step + 1) * (step + 1), time - step))
            << time;
    }
    EXPECT_EQ(stretchings, 4);
    EXPECT_EQ(data.readings, 4);
}

TEST_F(CountedSteps, AnOperationThatChangesAtEachFrameStartsFromStepsThatAreKept) {
    set_memory_budget(1);
    for (int frame = 0; frame <= 24; ++frame) {
        Recipe recipe = at(frame / 8.0);
        recipe.operations.insert(recipe.operations.begin() + 2,
                                 {StretchOp{static_cast<float>(frame)}, geometry::CachePointOp()});
        store.build(recipe);
    }
    // The first stretching is done once for each step, and the second for each step that a frame blends.
    EXPECT_EQ(stretchings, 4 + 4 + 2 * 21);
    EXPECT_EQ(data.readings, 4);
}

TEST_F(CountedSteps, OnAMeshThatMovesTheStepsAreBlendedFirst) {
    data.growth = 0.01F;
    EXPECT_NEAR(heat_at(1.5), 3 * 1.015 * 2.5, 1e-5);
}

TEST_F(CountedSteps, FramesUseWhatASurveyHasMade) {
    std::vector<double> shares;
    std::mutex mutex;
    notices.on_progress = [&](const std::string& work, double share) {
        const std::scoped_lock lock(mutex);
        if (work == "measuring run") shares.push_back(share);
    };
    EXPECT_EQ(store.survey(at(0), 0, 3)->ranges.back(), (Range{27, 27}));
    EXPECT_THAT(shares, testing::UnorderedElementsAre(0, 0.25, 0.5, 0.75, 1));
    for (const double time : {0.0, 0.5, 1.0, 2.0, 2.5, 3.0}) heat_at(time);
    EXPECT_EQ(stretchings, 4);
    EXPECT_EQ(data.readings, 4);
}

class LongRuns : public Workspace {
protected:
    /// Three steps, of which the last has the greatest heat.
    static void write_run(const std::string& middle) {
        write("a.vtp", square_vtp("0 1 2 7"));
        write("b.vtp", square_vtp(middle));
        write("c.vtp", square_vtp("0 1 2 50"));
        write("run.pvd", collection({R"(timestep="0" file="a.vtp")", R"(timestep="1" file="b.vtp")",
                                     R"(timestep="2" file="c.vtp")"}));
    }

    static std::string script_with(const std::string& scene) {
        return "FIELD new: f file= 'run.pvd' color_by= 'heat' color_range= (0, 2); ACTOR new! modeler= f;"
               "LEGEND new! height= 0.06; CAMERA new! position= (0, 0, 5); SCENE new: film fps= 2 " +
               scene + " start!;";
    }

    static Image still(const std::string& script) {
        write("a.osc", script);
        EXPECT_EQ(shell("oscar still a.osc --at 0 --size 320x180 --quiet -o a.png").messages, "");
        return decode("a.png").at(0);
    }

    static std::vector<std::string> first_notes(const std::string& script) {
        std::ostringstream text;
        Output output(text);
        Notices notices;
        engine::Run played(output, notices);
        played.execute(engine::Statement::script(std::make_shared<Source>(Source{"a.osc", script})));
        return std::get<overlay::Legend>(played.results().reels.at(0).timeline.at(0).overlays.at(0).content)
            .notes;
    }

    /// Adds steps of a million atoms at (x, x, x) to a DCD file, which is then too large to be hashed whole.
    static std::string dcd_steps(const std::vector<float>& places, bool has_header) {
        constexpr std::int32_t atoms = 1'000'000;
        std::string bytes;
        const auto record = [&](const auto& items) {
            const auto size = static_cast<std::int32_t>(items.size() * 4);
            const std::string marker(reinterpret_cast<const char*>(&size), 4);
            bytes += marker + std::string(reinterpret_cast<const char*>(items.data()), size) + marker;
        };
        if (has_header) {
            record(std::array<std::int32_t, 21>{0x44524f43, 0, 0, 1});
            record(std::array<std::int32_t, 21>{1});
            record(std::array{atoms});
        }
        for (const float place : places) {
            for (int axis = 0; axis < 3; ++axis) record(std::vector<float>(atoms, place));
        }
        return bytes;
    }
};

TEST_F(LongRuns, AStillsLegendTellsOfTheMomentShownAndReadsNoOtherStep) {
    const std::string played = script_with("cues= [PLAY new! liaison= f duration= 1]");
    write_run("0 1 damaged");
    const Image first = still(played);
    write("a.osc", script_with("duration= 0.5"));
    EXPECT_EQ(shell("oscar a.osc --size 320x180 --quiet -o a%d.png").messages, "");
    EXPECT_TRUE(first == decode("a0.png").at(0));
    EXPECT_THAT(run(played).messages, HasSubstr("b.vtp"));
}

TEST_F(LongRuns, AFilmsLegendTellsOfAllTheStepsThatItShows) {
    using testing::ElementsAre;
    write_run("0 1 2 20");
    EXPECT_THAT(first_notes(script_with("duration= 1")), ElementsAre("data goes up to 7"));
    EXPECT_THAT(first_notes(script_with("cues= [PLAY new! liaison= f to= 1 duration= 1]")),
                ElementsAre("data goes up to 20"));
    EXPECT_THAT(first_notes(script_with("duration= 1 tick_actions= { f step= film.frame; }")),
                ElementsAre("data goes up to 50"));
    EXPECT_THAT(first_notes(script_with("cues= [MOVE new! target= f slot= 'time' to= 2 duration= 1]")),
                ElementsAre("data goes up to 50"));
}

TEST_F(LongRuns, AStepThatIsHashedLateIsStillThatOfTheRunWhichWasOpened) {
    write("more", dcd_steps({8}, false));
    write("other", dcd_steps({1, 5, 6, 7, 8}, true));
    for (const auto& [change, expected] :
         {std::pair("cat more >> run.dcd", "(3, 3, 3)\n"), {"cat other > run.dcd", ""}}) {
        write("run.dcd", dcd_steps({1, 2, 3, 4}, true));
        std::this_thread::sleep_for(std::chrono::milliseconds(100));  // or its stamp is too new to trust
        const Outcome outcome = run(fmt::format(
            "PARTICLES new: p file= 'run.dcd'; print(p.steps);\n! {}\np step= 2; print([p point: 9]);",
            change));
        EXPECT_EQ(outcome.printed, std::string("4\n") + expected);
        EXPECT_EQ(outcome.messages.find("this file changed while") != std::string::npos, *expected == '\0')
            << outcome.messages;
    }
}

TEST_F(LongRuns, AStepThatWasReadForItsSummaryIsWhatANewReadingGives) {
    Notices notices;
    KeyedStore indexes("", "", notices);
    std::size_t compared = 0;
    for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/samples/particles"))) {
        if (entry.path().stem() != "water") continue;
        const auto open = [&] {
            return formats::DataSource(formats::particle_format, {entry.path()}, indexes, notices);
        };
        std::vector<std::vector<std::string>> choices{{}};
        formats::DataSource fresh = open();
        for (const FieldInfo& field : Summary(open().summary(0, 0)).field_infos)
            choices.push_back({field.name});
        for (const std::vector<std::string>& wanted : choices) {
            formats::DataSource summarized = open();
            summarized.summary(0, 0);
            EXPECT_TRUE(geometry::pack_geometry(summarized.read_step(0, wanted)) ==
                        geometry::pack_geometry(fresh.read_step(0, wanted)))
                << entry.path() << testing::PrintToString(wanted);
            ++compared;
        }
    }
    EXPECT_GT(compared, 50U);
}

TEST_F(LongRuns, ABudgetOfMemoryChangesNoPicture) {
    write_run("0 1 2 20");
    write("a.osc", script_with("cues= [PLAY new! liaison= f duration= 3]"));
    const std::string film = "oscar a.osc --size 96x64 --quiet --no-cache ";
    EXPECT_EQ(shell(film + "-o a.mkv && " + film + "--memory 1 -o b.mkv").messages, "");
    EXPECT_TRUE(decode("a.mkv") == decode("b.mkv"));
    EXPECT_THAT(shell(film + "--memory lots").messages, HasSubstr("--memory wants a size such as 500M"));
}

}  // namespace
}  // namespace oscar::test
