#pragma once

// All that has reached a script from outside and could not be had a second time: the output of its commands, its
// pipes and its programs. A replay takes them from here, and so comes to the same result as the first run.

#include <map>
#include <string>
#include <vector>

#include "base/child_process.hpp"
#include "liaisons/pipes/outside.hpp"

namespace oscar {

class RecordedInputs {
public:
    /// With `is_replay`, a command that has run before gives what it gave then, and does not run.
    ChildResult run_command(const std::string& command, const std::string& folder, bool is_replay);
    /// The script is about to be run from its start.
    void rewind();
    /// For a run that parts from this one. It has the same commands, pipes and files, and starts its own programs.
    RecordedInputs for_branch() const;

    Outside outside;

private:
    struct CommandResults {
        std::vector<ChildResult> all;
        std::size_t next = 0;
    };

    std::map<std::string, CommandResults> commands_;
};

}  // namespace oscar
