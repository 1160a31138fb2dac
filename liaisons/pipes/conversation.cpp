#include "liaisons/pipes/conversation.hpp"

#include <fmt/core.h>

#include "base/numbers.hpp"

namespace oscar {

void Conversation::pass_on(const std::string& line) {
    if (line.empty())
        program_->close_input();
    else
        program_->send(line);
}

void Conversation::rewind() {
    next_ = 0;
    is_heard_out_ = false;
}

std::optional<Error> Conversation::take_unreported_failure() {
    std::optional<Error> failure = is_heard_out_ ? std::nullopt : program_->failure();
    if (failure) is_heard_out_ = true;
    return failure;
}

void Conversation::tell(const std::string& line) {
    if (line.empty() && is_closed()) return;
    if (next_ < told_.size() && told_[next_] != line) {
        told_.resize(next_);
        program_->stop();
        program_ = std::make_unique<Program>(call_);
        for (const std::string& earlier : told_) pass_on(earlier);
    }
    if (next_++ < told_.size()) return;
    told_.push_back(line);
    pass_on(line);
}

std::uint64_t Conversation::await(std::uint64_t wanted) {
    constexpr double a_lifetime = 3e9;
    const std::chrono::duration<double> patience(std::min(timeout.load(), a_lifetime));
    const auto deadline = Spool::Clock::now() + std::chrono::duration_cast<Spool::Clock::duration>(patience);
    try {
        if (const auto size = program_->output().await_until(wanted, deadline)) {
            if (*size < wanted) is_heard_out_ = true;
            return *size;
        }
    } catch (const Error& error) {
        if (error.kind != Error::Kind::interrupted) is_heard_out_ = true;
        throw;
    }
    is_heard_out_ = true;
    Error late =
        program_
            ->blame(fmt::format("has kept OSCAR waiting for {} s, so it was stopped", format_number(timeout)))
            .hint("`timeout=` says how long it may take")
            .hint(told_.empty() || told_.back().empty()
                      ? ""
                      : "a program that answers line by line must flush its output after each");
    program_->output().finish(late);
    program_->stop();
    throw Error(late);
}

}  // namespace oscar
