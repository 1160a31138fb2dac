#pragma once

#include <sstream>

#include "engine/run.hpp"
#include "director/class.hpp"
#include "tests/support/workspace.hpp"

namespace oscar {
class Cut;
}

namespace oscar::test {

/// One that is safe, soon stopped, and keeps what it has to say.
struct QuietSession {
    explicit QuietSession(const std::string& cache = "", FilmOverrides overrides = {})
        : session(output, notices, {.script = {.safe = true, .most_steps = 100'000}, .film = {std::move(overrides)}, .cache_folder = cache}) {}
    Director& director() { return session.director(); }

    std::ostringstream printed;
    Output output{printed};
    std::string told;
    Notices notices{[this](const std::string& text) { told += text; }};
    oscar::Run session;
};

/// The names of those that have objects.
std::vector<std::string> classes_to_try();

/// For tests that go through the class declarations. Its folder holds the files that the settings need.
class ClassTrial : public Workspace {
protected:
    void SetUp() override;

    /// Statements that make `it`, an object of that class, and whatever it needs to play a part in a film.
    static std::string setting_for(const Class& type);
    /// That, the change, and the start of the film.
    static std::string script_for(const Class& type, const std::string& change);
    /// Its pixels. Nothing if the script fails, or its film is not short.
    std::optional<std::string> film_of(const std::string& script, const std::string& cache);
    static std::string pixels_of(QuietSession& quiet, const Cut& cut, const std::string& cache);
    /// Those get the same shot as the ray tracer, and need other programs.
    static bool is_other_renderer(const Class& type);

    std::string last_error;
};

}  // namespace oscar::test
