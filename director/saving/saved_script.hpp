#pragma once

#include <string>
#include <vector>

namespace oscar {

class Director;

inline constexpr std::string_view saved_script_heading = "-- Objects saved by OSCAR.";
/// Later versions state their number there.
inline constexpr std::string_view saved_script_heading_1 = "-- Objects saved by OSCAR. Run this";

struct SavedScript {
    std::string text;
    std::vector<std::string> lost;  ///< In words: what it cannot hold.
};

/// A script that makes all that there is now. It names files as seen from `folder`.
SavedScript save_objects(Director& director, const std::string& folder);

}  // namespace oscar
