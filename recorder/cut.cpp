#include "recorder/cut.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace oscar {

Cut::Cut(std::span<const Reel> reels, Notices& notices) : reels_(reels) {
    for (const Reel& reel : reels) {
        first_frames_.push_back(frames() + std::max<std::int64_t>(std::llround(reel.duration() * fps()), 1));
        if (frames() > most_frames) throw Error("a film may have a million frames at most").at(reel.scene);
        if (reel.timeline.is_empty()) continue;
        const Size own = reel.timeline.at(0).settings.size;
        if (&reel == reels.data()) size_ = own;
        if (own == size_ && reel.fps == fps()) continue;
        notices.note(Error(fmt::format("this scene is shot at the first scene's {}x{} and {} frames a second",
                                       size_.width, size_.height, fps()))
                         .at(reel.scene));
    }
}

Shot Cut::shot(double frame) const {
    const auto after = std::upper_bound(first_frames_.begin(), first_frames_.end() - 1, frame + 1e-6);
    const auto reel = static_cast<std::size_t>(after - first_frames_.begin() - 1);
    Shot found = reels_[reel].timeline.at((frame - static_cast<double>(first_frames_[reel])) / fps());
    found.settings.size = size_;
    return found;
}

}  // namespace oscar
