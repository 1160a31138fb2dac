#pragma once

// The sounds and subtitles of a scene or a film. Times are in seconds from its start.

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar::inline stage {

struct SoundEvent {
    std::string path;  ///< If empty, the sound is a short tone of `pitch`.
    double pitch = 0;
    double time = 0;
    double length = infinity;  ///< The longest that it plays.
    double file_offset = 0;    ///< The offset into the file at which it starts.
    double gain = 1;
    double fade_in = 0;
    double fade_out = 0;
    bool loops = false;
    bool is_one_shot = false;  ///< A one-shot plays to its end, however a clip cuts or retimes it.

    bool operator==(const SoundEvent&) const = default;
};

struct Subtitle {
    Range times;
    std::string text;
    std::optional<bool> is_burnt;  ///< If unset, it is burnt in only where the format has no subtitle track.

    bool operator==(const Subtitle&) const = default;
};

struct Soundtrack {
    std::vector<SoundEvent> sounds;
    std::vector<Subtitle> subtitles;

    /// Adds the events of `other` within `part`, played from `start` at `speed`. Sounds keep their pitch, so
    /// only one-shots are added at speeds other than 1. Duplicates, as from another panel of the same scene,
    /// are skipped.
    void add_part(const Soundtrack& other, Range part, double start, double speed, double gain);
};

}  // namespace oscar::inline stage
