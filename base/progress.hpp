#pragma once

// Tells the user how far some long work has come. The front end decides whether that is worth showing.

#include <atomic>
#include <cstdint>
#include <string>

#include "base/notices.hpp"

namespace oscar::inline base {

class Progress {
public:
    /// `work` is such as "reading run.xtc". `total` is in any unit.
    Progress(Notices& notices, std::string work, std::uint64_t total)
        : notices_(notices), work_(std::move(work)), total_(total) {
        tell(0);
    }
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { tell(1); }

    /// Any thread may call it.
    void advance(std::uint64_t amount = 1) {
        if (const std::uint64_t done = done_ += amount; done > 0 && done < total_)
            tell(static_cast<double>(done) / static_cast<double>(total_));
    }

private:
    void tell(double share) const {
        if (notices_.on_progress) notices_.on_progress(work_, share);
    }

    Notices& notices_;
    std::string work_;
    std::uint64_t total_;
    std::atomic<std::uint64_t> done_ = 0;
};

}  // namespace oscar::inline base
