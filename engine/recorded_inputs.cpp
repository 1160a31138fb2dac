#include "engine/recorded_inputs.hpp"

#include <algorithm>

namespace oscar::engine {

ChildResult RecordedInputs::run_command(const std::string& command, const std::string& folder,
                                        bool is_replay) {
    CommandResults& results = commands_[command];
    if (!is_replay || results.next == results.all.size()) {
        ChildResult result = run_shell(command, folder);
        results.all.resize(std::max(results.all.size(), results.next + 1));
        results.all[results.next] = std::move(result);
    }
    return results.all[results.next++];
}

void RecordedInputs::rewind() {
    external_inputs.rewind();
    for (auto& [command, results] : commands_) results.next = 0;
}

RecordedInputs RecordedInputs::for_branch() const {
    RecordedInputs copy;
    copy.external_inputs = external_inputs.without_programs();
    copy.user_input = user_input;
    copy.commands_ = commands_;
    return copy;
}

}  // namespace oscar::engine
