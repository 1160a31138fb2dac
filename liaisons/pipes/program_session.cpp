#include "liaisons/pipes/program_session.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"

namespace oscar::liaisons {

void ProgramSession::send_to_program(const std::string& line) {
    if (line.empty())
        program_->close_input();
    else
        program_->send(line);
}

void ProgramSession::rewind() {
    next_ = 0;
    has_read_to_end_ = false;
}

std::optional<Error> ProgramSession::take_unreported_failure() {
    std::optional<Error> failure = has_read_to_end_ ? std::nullopt : program_->failure();
    if (failure) has_read_to_end_ = true;
    return failure;
}

void ProgramSession::tell(const std::string& line) {
    if (line.empty() && is_closed()) return;
    if (next_ < sent_lines_.size() && sent_lines_[next_] != line) {
        sent_lines_.resize(next_);
        program_->stop();
        program_ = std::make_unique<Program>(call_);
        for (const std::string& earlier : sent_lines_) send_to_program(earlier);
    }
    if (next_++ < sent_lines_.size()) return;
    sent_lines_.push_back(line);
    send_to_program(line);
}

std::uint64_t ProgramSession::await(std::uint64_t wanted) {
    constexpr double max_timeout_seconds = 3e9;
    const std::chrono::duration<double> wait_limit(std::min(timeout.load(), max_timeout_seconds));
    const auto deadline =
        Spool::Clock::now() + std::chrono::duration_cast<Spool::Clock::duration>(wait_limit);
    try {
        if (const auto size = program_->output().await_until(wanted, deadline)) {
            if (*size < wanted) has_read_to_end_ = true;
            return *size;
        }
    } catch (const Error& error) {
        if (error.kind != Error::Kind::interrupted) has_read_to_end_ = true;
        throw;
    }
    has_read_to_end_ = true;
    Error timeout_error =
        program_
            ->error_with_output(
                fmt::format("has kept OSCAR waiting for {} s, so it was stopped", format_number(timeout)))
            .hint("`timeout=` says how long it may take")
            .hint(sent_lines_.empty() || sent_lines_.back().empty()
                      ? ""
                      : "a program that answers line by line must flush its output after each");
    program_->output().finish(timeout_error);
    program_->stop();
    throw Error(timeout_error);
}

}  // namespace oscar::liaisons
