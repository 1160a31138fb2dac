#pragma once

// Remembers the state in which a run first saw each of its inputs, so that `--watch` and the studio can tell
// when to run it again. Each `RunFiles` owns one, and feeds it. Safe for many threads.

#include <functional>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/hash.hpp"

namespace oscar::inline base {

class WatchedInputs {
public:
    /// Gives the present state of an input. It must not report its own reads to the run.
    using Probe = std::function<Digest()>;

    /// Clears all records. Nothing is recorded before the first call, nor ever within the `ignored` paths.
    void start(const std::vector<std::string>& ignored);
    void add_input(const std::string& name, const Probe& probe);
    /// A file or a folder that the run itself writes is no input.
    void add_output(const std::string& path);

    bool has_written_output() const;
    bool has_read_own_output() const;
    /// The names of the inputs that have changed since they were first noted, each with its present state.
    std::vector<std::pair<std::string, Digest>> changed() const;

private:
    struct Input {
        std::string name;
        Probe probe;
        Digest state;
    };

    mutable std::mutex mutex_;
    bool has_started_ = false;
    bool has_read_own_output_ = false;
    std::map<std::string, Input> inputs_;  ///< Paths are absolute, here and below.
    std::set<std::string> outputs_;
    std::set<std::string> ignored_;
};

}  // namespace oscar::inline base
