#pragma once

// A time-limited dry run of a script for the language server: the diagnostics of `oscar check`, and the
// objects that the run leaves. It runs no commands and writes nothing.

#include <sstream>

#include "base/notices.hpp"
#include "director/output.hpp"
#include "engine/run.hpp"

namespace oscar::app {

/// A thread may have only one Analysis at a time.
class Analysis {
public:
    /// If `script` cannot be parsed, the classes and objects come from `last_parsed`, which may be null.
    /// `is_outdated` is polled from another thread, and cancels the run when it returns true.
    Analysis(const std::string& cache_folder, const std::shared_ptr<const Source>& script,
             const std::shared_ptr<const Source>& last_parsed, const std::function<bool()>& is_outdated);

    /// The director, with a stand-in for each object that `text` makes but the run did not reach.
    Director& director_for(std::string_view text);

    bool is_parsed = false;
    bool was_outdated = false;
    std::vector<Diagnostic> errors;
    std::vector<Diagnostic> warnings;

private:
    std::optional<Error> dry_run(const std::shared_ptr<const Source>& script,
                                 const std::function<bool()>& is_outdated);

    /// Defines the classes that come after the point where the run stopped.
    void define_remaining_classes(const std::shared_ptr<const Source>& script);

    std::ostringstream discarded_;
    Output output_{discarded_};
    Notices notices_;
    engine::Run run_;
};

}  // namespace oscar::app
