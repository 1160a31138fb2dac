#pragma once

#include <map>

#include "app/common/entry.hpp"
#include "base/child_process.hpp"

namespace oscar {

/// The statements of a session, in the order of the script that they make, and all that is needed to run them
/// again with the same result.
class Journal {
public:
    /// As a script that is to be saved at `path`. The files that it names are seen from there.
    std::string as_script(const std::string& path) const;
    /// Whether it names a file by a computed name, which `as_script` cannot adjust.
    bool has_computed_file_name() const { return has_computed_file_name_; }
    void note_file(const Place& literal, const std::string& path);

    /// With `is_replay`, a command that has run before gives what it gave then, and does not run.
    ChildResult run_command(const std::string& command, const std::string& folder, bool is_replay);
    /// A replay is starting.
    void rewind_commands();

    std::vector<Entry> entries;

private:
    struct FileMention {
        Place literal;
        std::string path;
    };
    struct CommandRuns {
        std::vector<ChildResult> results;
        std::size_t next = 0;
    };

    std::string text_of(const Entry& entry, const std::string& folder) const;

    std::map<std::pair<const Source*, std::uint32_t>, FileMention> files_;
    bool has_computed_file_name_ = false;
    std::map<std::string, CommandRuns> commands_;
};

}  // namespace oscar
