#pragma once

// Records a script's unrepeatable inputs: the output of its commands, pipes and programs, and what the user
// does in a live window. A replay reads them from here, and so reaches the same result as the first run.

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/child_process.hpp"
#include "classes/controls/user_input.hpp"
#include "liaisons/pipes/external_inputs.hpp"

namespace oscar::engine {

class RecordedInputs {
public:
    /// With `is_replay`, a command that has run before is not run again, and its recorded result is returned.
    ChildResult run_command(const std::string& command, const std::string& folder, bool is_replay);
    /// Call this before the script is run again from its start.
    void rewind();
    /// A copy for a branch run. It has the same command results, pipes, files and user, but starts its own
    /// programs.
    RecordedInputs for_branch() const;

    liaisons::ExternalInputs external_inputs;
    std::shared_ptr<classes::UserInput> user_input = std::make_shared<classes::UserInput>();

private:
    struct CommandResults {
        std::vector<ChildResult> all;
        std::size_t next = 0;
    };

    std::map<std::string, CommandResults> commands_;
};

}  // namespace oscar::engine
