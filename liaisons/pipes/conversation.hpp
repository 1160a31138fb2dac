#pragma once

// One run of a program, with a log of its input and output, so that a replayed script gets the same answers
// and the program is sent nothing twice. As `Bytes`, it is the program's output.

#include <atomic>

#include "liaisons/pipes/program.hpp"

namespace oscar {

class Conversation final : public Bytes {
public:
    explicit Conversation(ProgramCall call)
        : call_(std::move(call)), program_(std::make_unique<Program>(call_)) {}

    /// Sends a line, which includes its newline. An empty string closes the program's input.
    void tell(const std::string& line);
    /// Begins a replay. At the first line that differs from the log, the program is restarted and sent the
    /// earlier lines again.
    void rewind();
    bool is_closed() const { return next_ > 0 && told_[next_ - 1].empty(); }
    /// Whether someone has waited for the end of its output.
    bool has_been_heard_out() const { return is_heard_out_; }
    /// The program's failure, unless it has been reported already.
    std::optional<Error> take_unreported_failure();

    /// After `timeout` seconds the program is stopped, and that is an error.
    std::uint64_t await(std::uint64_t wanted) override;
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return program_->output().read(offset, length);
    }

    Program& program() { return *program_; }

    std::atomic<double> timeout = 0;

private:
    void pass_on(const std::string& line);

    ProgramCall call_;
    std::unique_ptr<Program> program_;
    std::vector<std::string> told_;
    std::size_t next_ = 0;
    std::atomic<bool> is_heard_out_ = false;
};

}  // namespace oscar
