#pragma once

// Summarises a film on one page: the middle frame of each of up to 20 equal parts, labelled with its time.

#include <functional>

#include "recorder/cut.hpp"

namespace oscar::recorder {

class ContactSheet {
public:
    explicit ContactSheet(const Cut& cut);

    std::int64_t count() const { return std::ssize(frames_); }
    Composition thumbnail(std::int64_t index) const { return cut_.frame(frames_.at(index), cell_); }
    /// Lays out the page. `pictures` are the rendered thumbnails, in order.
    Composition page(std::vector<Image> pictures) const;

private:
    const Cut& cut_;
    std::vector<double> frames_;
    Size cell_;
};

}  // namespace oscar::recorder
