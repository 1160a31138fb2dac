#pragma once

#include <memory>
#include <vector>

#include "liaisons/pipes/spool.hpp"

namespace oscar {

struct ProgramCall {
    std::vector<std::string> arguments;
    std::string folder;  ///< Empty for the current one.

    auto operator<=>(const ProgramCall&) const = default;
};

/// A program that runs beside OSCAR, with no shell between. It and all that it starts are ended when this is
/// destroyed, or when OSCAR dies in any way.
class Program {
public:
    explicit Program(const ProgramCall& call);
    Program(const Program&) = delete;
    Program& operator=(const Program&) = delete;
    ~Program();

    // Neither waits for the program.
    void send(std::string bytes);
    void close_input();

    /// It ends when the program does, and with its failure if that has one.
    Spool& output();
    /// As a shell reports it. Nothing while it runs.
    std::optional<int> status() const;
    /// If it has ended badly, and not by `stop`.
    std::optional<Error> failure() const;
    /// `what`, with the last lines of its standard error.
    Error blame(const std::string& what) const;
    /// Asks it to end, and a second later makes it.
    void stop();

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace oscar
