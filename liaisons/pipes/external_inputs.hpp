#pragma once

// The pipes, growing files and programs that a script has opened. None of them can be read twice, so the
// prompt, which runs its script again and again, keeps this from one run to the next.

#include <map>

#include "liaisons/pipes/growing_file.hpp"
#include "liaisons/pipes/program_session.hpp"

namespace oscar::inline director {
class Director;
}

namespace oscar::liaisons {

class ExternalInputs {
public:
    /// Set for a dry run: any use of an external input is then an error of the kind `not_run`.
    bool is_disabled = false;
    /// What has taken standard input, as in "the script". Empty if it is free.
    std::string standard_input_use;

    /// Each path is opened once, and later calls return the same object.
    formats::ByteSourcePtr pipe(const Director& director, const std::string& path);
    std::shared_ptr<GrowingFile> growing_file(const Director& director, const std::string& path);
    /// Starts a program. With `is_replay`, it returns the session that this call started before, if any.
    std::shared_ptr<ProgramSession> start(const ProgramCall& call, bool is_replay);
    /// Call this before the script is run again.
    void rewind();

    /// A copy for a branch run. It has the same pipes and files, but starts its own programs.
    ExternalInputs without_programs() const {
        ExternalInputs other = *this;
        other.programs_.clear();
        return other;
    }
    /// Whether the script has opened anything that is still arriving, so that it may be slow to end.
    bool is_live() const { return !pipes_.empty() || !growing_files_.empty() || !programs_.empty(); }
    /// Throws the failure of any program that has failed.
    void check_programs();
    void throw_if_disabled() const;

private:
    struct Runs {
        std::vector<std::shared_ptr<ProgramSession>> all;
        std::size_t next = 0;
    };

    std::map<std::string, formats::ByteSourcePtr> pipes_;
    std::map<std::string, std::shared_ptr<GrowingFile>> growing_files_;
    std::map<ProgramCall, Runs> programs_;
};

}  // namespace oscar::liaisons
