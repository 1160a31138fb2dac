#pragma once

#include <sstream>

#include "base/notices.hpp"
#include "director/output.hpp"
#include "engine/session.hpp"

namespace oscar {

struct CommandLine;

/// What `oscar check` makes of a script in a second or two, and the objects that this leaves. It runs no
/// commands and writes nothing. A thread may have only one at a time.
class Analysis {
public:
    /// Where `script` cannot be parsed, the classes and objects come from `last_parsed`, which may be null.
    /// It is cut short when `is_outdated`, asked from another thread, says so.
    Analysis(const CommandLine& line, const std::shared_ptr<const Source>& script,
             const std::shared_ptr<const Source>& last_parsed, const std::function<bool()>& is_outdated);

    /// It has an object for each that the text names, whether or not the run has come to it.
    Director& director_for(std::string_view text);

    bool is_parsed = false;
    bool was_outdated = false;
    std::vector<Diagnostic> errors;
    std::vector<Diagnostic> warnings;

private:
    std::optional<Error> rehearse(const std::shared_ptr<const Source>& script,
                                  const std::function<bool()>& is_outdated);

    /// Those that a run has stopped short of.
    void define_remaining_classes(const std::shared_ptr<const Source>& script);

    std::ostringstream unseen_;
    Output output_{unseen_};
    Notices notices_{[](const std::string&) {}};
    Session session_;
};

}  // namespace oscar
