#pragma once

// A child process that runs beside OSCAR, with no shell between. It and its descendants are killed when the
// `Program` is destroyed, or when OSCAR dies in any way.

#include <memory>
#include <vector>

#include "liaisons/pipes/spool.hpp"

namespace oscar::liaisons {

struct ProgramCall {
    std::vector<std::string> arguments;
    std::string folder;  ///< The working directory. Empty for OSCAR's own.

    auto operator<=>(const ProgramCall&) const = default;
};

class Program {
public:
    explicit Program(const ProgramCall& call);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    // Neither waits for the program.
    void send(std::string bytes);
    void close_input();

    /// The program's standard output. It ends when the program does, with the program's failure if there is
    /// one.
    Spool& output();
    /// The exit status, as a shell reports it. Nothing while the program runs.
    std::optional<int> status() const;
    /// The error, if the program has failed other than by `stop`.
    std::optional<Error> failure() const;
    /// An error that says `what`, with the last lines of the program's standard error or output.
    Error error_with_output(const std::string& what) const;
    /// Sends SIGTERM, and SIGKILL a second later.
    void stop();

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar::liaisons
