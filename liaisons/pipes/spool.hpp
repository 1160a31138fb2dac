#pragma once

// What has come through a pipe so far, kept in a temporary file so that it can be read again.

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>

#include "base/error.hpp"
#include "base/file.hpp"
#include "formats/input/byte_source.hpp"

namespace oscar::liaisons {

class Spool final : public formats::ByteSource {
public:
    using Clock = std::chrono::steady_clock;

    // For the thread that fills it.
    void append(std::string_view bytes);
    /// Ends the data. A reader that waits for more than has arrived gets `failure`.
    void finish(std::optional<Error> failure = {});

    /// Makes Ctrl-C end the data where it is.
    void treat_as_stream();

    std::uint64_t await(std::uint64_t wanted) override {
        return await_until(wanted, Clock::time_point::max()).value_or(0);
    }
    /// Like `await`, but returns nothing if the deadline passes.
    std::optional<std::uint64_t> await_until(std::uint64_t wanted, Clock::time_point deadline);
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return file_.read(offset, length);
    }

private:
    File file_ = File::scratch();
    std::mutex mutex_;
    std::condition_variable changed_;
    std::uint64_t size_ = 0;
    bool has_ended_ = false;
    bool is_stream_ = false;
    std::optional<Error> failure_;
};

}  // namespace oscar::liaisons
