#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/math.hpp"

namespace oscar {

struct SoundEvent {
    std::string path;  ///< With none, a short tone of `pitch`.
    double pitch = 0;
    double time = 0;
    double length = infinity;  ///< At most.
    double from = 0;           ///< In the file.
    double gain = 1;
    double fade_in = 0;
    double fade_out = 0;
    bool loops = false;
    bool is_one_shot = false;  ///< It marks a moment, and sounds to its end whatever a clip does to time.

    bool operator==(const SoundEvent&) const = default;
};

struct Subtitle {
    Range times;
    std::string text;
    std::optional<bool> is_burnt;  ///< Unless told, only where a format has no track for it.

    bool operator==(const Subtitle&) const = default;
};

/// What a scene or a film has beside its pictures. Times are seconds from its start.
struct Soundtrack {
    std::vector<SoundEvent> sounds;
    std::vector<Subtitle> subtitles;

    /// Adds what the other has within `part`, played from `start` at `speed`. Sounds keep
    /// their pitch, so those that last are added only at a speed of 1. What it has already, as from another
    /// panel of the same scene, is not added again.
    void add_part(const Soundtrack& other, Range part, double start, double speed, double gain);
};

}  // namespace oscar
