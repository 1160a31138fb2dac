#pragma once

// What the studio keeps of a whole run of the script: enough to draw any frame, with no objects. It is filled
// in on the script's thread, and is constant once the PreviewRenderer has been given it.

#include "app/common/front_end_options.hpp"
#include "app/studio/cue_sheet.hpp"
#include "base/notices.hpp"
#include "engine/run.hpp"
#include "recorder/cut.hpp"

namespace oscar::app {

/// Shared by runs of a script until a file changes: loaded data, and the recorded output of commands and
/// programs.
struct RunResources {
    RunResources(const FrontEndOptions& command_line, Notices::Sink sink, StepBudget::Monitor monitor);

    engine::RunOptions run_options(ShotPolicy shots) const;

    const FrontEndOptions& front_end;
    Notices notices;
    StepBudget::Monitor step_monitor;
    std::shared_ptr<formats::DataLibrary> library;
    std::shared_ptr<engine::RecordedInputs> recorded = std::make_shared<engine::RecordedInputs>();
};

struct RunResult {
    RunResult(std::shared_ptr<RunResources> shared, std::shared_ptr<const Source> source)
        : resources(std::move(shared)), script(std::move(source)) {}

    /// Call it at each pause of the run, and then `take_film` at its end.
    void record_tick(Director& director);
    void take_film(FilmResults& film);

    /// The camera with the identity of `present` at the start of a reel, or of the next reel that has it.
    Camera first_view(const Camera& present, std::size_t reel) const;

    /// An object that exists when the editor runs, but was made after some scene had ended.
    struct LateObject {
        std::string id;
        std::string label;
        std::string type;
        std::uint64_t serial;
    };
    std::vector<LateObject> late_objects_for(Identity scene) const;

    std::shared_ptr<RunResources> resources;
    std::shared_ptr<const Source> script;
    std::vector<Reel> reels;
    std::vector<Edit> edits;
    std::optional<recorder::Cut> cut;  ///< Nothing if no scene was started.
    std::vector<Lane> lanes;

private:
    void record_late_objects(Director& director);

    CueSheet cue_sheet_;
    std::map<Identity, std::uint64_t> next_serials_;  ///< The next object serial at each scene's end.
    std::vector<LateObject> late_objects_;
};

}  // namespace oscar::app
