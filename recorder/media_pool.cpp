#include "recorder/media_pool.hpp"

#include <algorithm>

#include "base/late_library.hpp"

namespace oscar::recorder {

MediaReader& MediaPool::reader_for(const std::string& path, double time, Size room) {
    constexpr std::size_t max_idle_open = 12;
    const auto cost = [&](const OpenFile& one) {
        const bool is_taken = one.frame == frame_ && (one.time != time || one.room != room);
        return std::pair(one.path != path || is_taken ? infinity : std::abs(time - one.time),
                         one.room != room);
    };
    const auto nearest = std::ranges::min_element(files_, {}, cost);
    if (nearest != files_.end() && cost(*nearest).first < infinity) {
        files_.splice(files_.begin(), files_, nearest);
    } else {
        files_.push_front({.path = path, .reader = OSCAR_LATE("video", open_media_file)(path)});
    }
    OpenFile& chosen = files_.front();
    std::tie(chosen.frame, chosen.time, chosen.room) = std::tie(frame_, time, room);
    while (files_.size() > max_idle_open && files_.back().frame + 1 < frame_) files_.pop_back();
    return *chosen.reader;
}

const Image& MediaPool::picture(const std::string& path, double time, Size size) {
    return reader_for(path, time, size).picture(time, size);
}

const Image& MediaPool::fitted_picture(const std::string& path, double time, Size room, bool fills) {
    MediaReader& reader = reader_for(path, time, room);
    const Vec2 native_size(reader.size().width, reader.size().height);
    const Vec2 ratios = Vec2(room.width, room.height) / native_size;
    const double ratio = fills ? std::max(ratios.x, ratios.y) : std::min(ratios.x, ratios.y);
    const glm::ivec2 size = glm::clamp(glm::round(native_size * ratio), 1.0, 1.0 * Size::max_side);
    return reader.picture(time, {size.x, size.y});
}

}  // namespace oscar::recorder
