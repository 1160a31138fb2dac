#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "base/file.hpp"
#include "stage/data/bytes.hpp"

namespace oscar {

/// A file that a simulation is still writing or, for a pattern, a series of them one after another. It has
/// ended once it has not grown for `patience` seconds, and no program on this machine has it open for
/// writing.
class GrowingFile final : public Bytes {
public:
    /// `while_waiting` is called now and then, and may throw.
    GrowingFile(std::string path, std::function<void()> while_waiting)
        : path_(std::move(path)), while_waiting_(std::move(while_waiting)) {}

    std::uint64_t await(std::uint64_t wanted) override;
    std::string read(std::uint64_t offset, std::uint64_t length) override;

    std::atomic<double> patience = 10;

private:
    struct Piece {
        std::string path;
        std::uint64_t start;
    };

    /// True if there is more than before.
    bool look();
    std::optional<std::string> next_path() const;

    std::string path_;
    std::function<void()> while_waiting_;
    std::mutex waiting_mutex_;
    std::mutex pieces_mutex_;
    std::vector<Piece> pieces_;
    std::uint64_t inode_ = 0;  ///< Of the last piece.
    std::atomic<std::uint64_t> size_ = 0;
    bool has_ended_ = false;
};

}  // namespace oscar
