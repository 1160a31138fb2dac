#include "stage/soundtrack.hpp"

#include <algorithm>

namespace oscar::inline stage {

void Soundtrack::add_part(const Soundtrack& other, Range part, double start, double speed, double gain) {
    constexpr double tolerance = 1e-9;
    if (speed == 0) return;
    const Soundtrack before = *this;
    const auto placed = [&](double time) {
        return start + (time - (speed > 0 ? part.low : part.high)) / speed;
    };
    for (SoundEvent sound : gain > 0 ? other.sounds : std::vector<SoundEvent>()) {
        const double missed = std::max(part.low - sound.time, 0.0);
        if (sound.time >= part.high - tolerance ||
            (sound.is_one_shot ? missed > tolerance : speed != 1 || missed >= sound.length))
            continue;
        if (!sound.is_one_shot) sound.length = std::min(sound.length, part.high - sound.time) - missed;
        sound.time = placed(sound.time + missed);
        sound.file_offset += missed;
        sound.fade_in = std::max(sound.fade_in - missed, 0.0);
        sound.gain *= gain;
        if (std::ranges::count(before.sounds, sound) == 0) sounds.push_back(std::move(sound));
    }
    for (Subtitle subtitle : other.subtitles) {
        const double low = std::max(subtitle.times.low, part.low);
        const double high = std::min(subtitle.times.high, part.high);
        subtitle.times = {std::min(placed(low), placed(high)), std::max(placed(low), placed(high))};
        if (high > low + tolerance && std::ranges::count(before.subtitles, subtitle) == 0)
            subtitles.push_back(std::move(subtitle));
    }
}

}  // namespace oscar::inline stage
