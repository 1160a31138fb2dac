#pragma once

// A file that a simulation is still writing or, for a pattern, a series of them one after another. It has
// ended once it has not grown for `patience` seconds, and no program on this machine has it open for writing.
// With no patience given, quiet means nothing until its writers have been seen to end.

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "base/file.hpp"
#include "formats/input/byte_source.hpp"

namespace oscar::inline base {
class Notices;
}

namespace oscar::liaisons {

class GrowingFile final : public formats::ByteSource {
public:
    /// `while_waiting` is called now and then, and may throw.
    GrowingFile(std::string path, Notices& notices, std::function<void()> while_waiting);

    std::uint64_t await(std::uint64_t wanted) override;
    std::string read(std::uint64_t offset, std::uint64_t length) override;

    std::atomic<double> patience = -1;  ///< Negative if none is given.

private:
    struct FilePart {
        std::string path;
        std::uint64_t start;
    };

    /// Returns true if the file has grown, or the next one of a series has appeared.
    bool poll_for_growth();
    std::optional<std::string> next_path() const;

    /// Whether a process has the last part open for writing. After a second of that, it is added to
    /// `writers_`.
    bool poll_for_writers();
    bool has_ended_after(double quiet_seconds);

    std::string path_;
    Notices& notices_;
    std::function<void()> while_waiting_;
    std::mutex waiting_mutex_;
    std::mutex parts_mutex_;
    std::vector<FilePart> parts_;
    std::uint64_t inode_ = 0;  ///< The inode of the last part.
    std::atomic<std::uint64_t> size_ = 0;
    bool has_ended_ = false;
    /// Since when the last part has been open for writing.
    std::optional<std::chrono::steady_clock::time_point> open_since_;
    bool has_sought_writers_ = false;
    std::vector<int> writers_;  ///< The writers' process ids.
};

}  // namespace oscar::liaisons
