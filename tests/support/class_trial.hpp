#pragma once

// A fixture for tests that try every declared class, each in a minimal film.

#include <sstream>

#include "director/class.hpp"
#include "engine/run.hpp"
#include "tests/support/workspace.hpp"

namespace oscar::test {

/// A Run in safe mode with a small step budget, which captures its output and notices.
struct QuietRun {
    explicit QuietRun(const std::string& cache = "", FilmOverrides overrides = {})
        : run(output, notices,
              {.script = {.safe = true, .max_steps = 100'000},
               .film = {std::move(overrides)},
               .cache_folder = cache}) {}
    Director& director() const { return run.director(); }

    std::ostringstream printed;
    Output output{printed};
    std::string messages;
    Notices notices{[this](const std::string& text) { messages += text; }};
    engine::Run run;
    engine::Run::Active active{run};
};

/// The names of the classes that can be instantiated.
std::vector<std::string> classes_to_try();

/// Its folder holds the data files that the setup scripts need.
class ClassTrial : public Workspace {
protected:
    void SetUp() override;

    /// Statements that make `it`, an object of that class, and whatever it needs to play a part in a film.
    static std::string setup_script_for(const Class& type);
    /// The setup script, then `change`, then the start of the film.
    static std::string script_for(const Class& type, const std::string& change);
    /// The pixels of all the film's frames. Nothing if the script fails, or the film has over 40 frames.
    std::optional<std::string> film_of(const std::string& script, const std::string& cache);
    static std::string pixels_of(QuietRun& quiet, const recorder::Cut& cut, const std::string& cache);
    /// Renderers other than the ray tracer get the same shot as it does, and need other programs.
    static bool is_other_renderer(const Class& type);

    std::string last_error;
};

}  // namespace oscar::test
