#pragma once

// One run of a program, with a log of its input and output, so that a replayed script gets the same answers
// and the program is sent nothing twice. As `ByteSource`, it is the program's output.

#include <atomic>

#include "liaisons/pipes/program.hpp"

namespace oscar::liaisons {

class ProgramSession final : public formats::ByteSource {
public:
    explicit ProgramSession(ProgramCall call)
        : call_(std::move(call)), program_(std::make_unique<Program>(call_)) {}

    /// Sends a line, which includes its newline. An empty string closes the program's input.
    void tell(const std::string& line);
    /// Begins a replay. At the first line that differs from the log, the program is restarted and sent the
    /// earlier lines again.
    void rewind();
    bool is_closed() const { return next_ > 0 && sent_lines_[next_ - 1].empty(); }
    /// Whether someone has waited for the end of its output.
    bool has_read_to_end() const { return has_read_to_end_; }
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
    void send_to_program(const std::string& line);

    ProgramCall call_;
    std::unique_ptr<Program> program_;
    std::vector<std::string> sent_lines_;
    std::size_t next_ = 0;
    std::atomic<bool> has_read_to_end_ = false;
};

}  // namespace oscar::liaisons
