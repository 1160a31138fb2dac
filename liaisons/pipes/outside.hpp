#pragma once

// The pipes, growing files and programs that a script has opened. None of them can be read twice, so the
// prompt, which runs its script again and again, keeps this from one run to the next.

#include <map>

#include "liaisons/pipes/conversation.hpp"
#include "liaisons/pipes/growing_file.hpp"

namespace oscar {

class Director;

class Outside {
public:
    /// Set for a dry run: any use of an external input is then an error of the kind `not_run`.
    bool is_shut = false;
    /// What has taken standard input, as in "the script". Empty if it is free.
    std::string standard_input_holds;

    /// Each path is opened once, and later calls return the same object.
    BytesPtr pipe(const Director& director, const std::string& path);
    std::shared_ptr<GrowingFile> growing_file(const Director& director, const std::string& path);
    /// Starts a program. With `is_replay`, it returns the session that this call started before, if any.
    std::shared_ptr<Conversation> start(const ProgramCall& call, bool is_replay);
    /// Call this before the script is run again.
    void rewind();

    /// A copy for a branch run. It has the same pipes and files, but starts its own programs.
    Outside without_programs() const {
        Outside other = *this;
        other.programs_.clear();
        return other;
    }
    /// Whether the script has opened anything that is still arriving, so that it may be slow to end.
    bool is_live() const { return !pipes_.empty() || !growing_files_.empty() || !programs_.empty(); }
    /// Throws the failure of any program that has failed.
    void check_programs();
    void forbid_if_shut() const;

private:
    struct Runs {
        std::vector<std::shared_ptr<Conversation>> all;
        std::size_t next = 0;
    };

    std::map<std::string, BytesPtr> pipes_;
    std::map<std::string, std::shared_ptr<GrowingFile>> growing_files_;
    std::map<ProgramCall, Runs> programs_;
};

}  // namespace oscar
