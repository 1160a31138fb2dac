#pragma once

#include <span>

#include "base/notices.hpp"
#include "stage/production.hpp"

namespace oscar {

/// Which moment each frame of the film shows: the reels one after another, at the first one's rate and size.
class Cut {
public:
    /// There is at least one reel.
    Cut(std::span<const Reel> reels, Notices& notices);

    Size size() const { return size_; }
    double fps() const { return reels_[0].fps; }
    std::int64_t frames() const { return first_frames_.back(); }
    /// Need not be a whole number.
    Shot shot(double frame) const;

private:
    std::span<const Reel> reels_;
    Size size_;
    std::vector<std::int64_t> first_frames_{0};  ///< Of each reel, and last the total.
};

}  // namespace oscar
