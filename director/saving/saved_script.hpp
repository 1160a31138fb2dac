#pragma once

// Saves a director's objects and variables as a script that restores them.

#include <string>
#include <vector>

namespace oscar::inline director {

class Director;

inline constexpr std::string_view saved_script_heading = "-- Objects saved by OSCAR.";
/// The heading of version 1. Later versions state their number after the first sentence.
inline constexpr std::string_view saved_script_heading_1 = "-- Objects saved by OSCAR. Run this";

struct SavedScript {
    std::string text;
    std::vector<std::string> unsaved;  ///< In words: what it cannot hold.
};

/// File names in the script are relative to `folder`.
SavedScript save_objects(Director& director, const std::string& folder);

}  // namespace oscar::inline director
