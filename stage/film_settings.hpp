#pragma once

// What the caller of a run decides about its film. Classes read it as a constant service of the director.

#include <cstdint>
#include <optional>
#include <string>

#include "stage/shot.hpp"

namespace oscar::inline stage {

/// Each member that is set overrides what the script says.
struct FilmOverrides {
    std::optional<Size> size;
    std::optional<double> fps;
    std::optional<Quality> quality;
    std::optional<std::string> renderer;
};

/// What becomes of the shot of each tick.
enum class ShotPolicy : std::uint8_t {
    skip,   ///< Only a scene's first shot is composed, for its errors.
    check,  ///< Every shot is composed, for its errors and warnings, and then dropped.
    keep,   ///< Every shot goes into the scene's timeline.
};

struct MomentRequests;

struct FilmSettings {
    FilmOverrides overrides;
    ShotPolicy shots = ShotPolicy::keep;
    bool writes_takes = true;   ///< If not, a take lasts only as long as the run.
    bool is_for_still = false;  ///< Whether only one picture is going to be made of the run.
    /// Set in a replay, whose scenes then evaluate these moments between their ticks.
    MomentRequests* moments = nullptr;

    bool composes_shots() const { return shots != ShotPolicy::skip; }
    bool keeps_shots() const { return shots == ShotPolicy::keep; }
};

}  // namespace oscar::inline stage
