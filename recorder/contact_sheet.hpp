#pragma once

#include <functional>

#include "recorder/cut.hpp"

namespace oscar {

/// A film on one page: the middle frame of each of some equal parts, with its time.
class ContactSheet {
public:
    explicit ContactSheet(const Cut& cut);

    std::int64_t count() const { return std::ssize(frames_); }
    Composition small_frame(std::int64_t index) const { return cut_.frame(frames_.at(index), cell_); }
    /// From those frames, drawn.
    Composition page(std::vector<Image> pictures) const;

private:
    const Cut& cut_;
    std::vector<double> frames_;
    Size cell_;
};

}  // namespace oscar
