#pragma once

// Easing curves, which remap a cue's progress from 0 to 1.

#include <string>
#include <vector>

namespace oscar::classes {

/// An index into the table of easings; 0 is linear.
enum class Ease : unsigned char {};
std::vector<std::string> names_of(Ease tag);

/// Applies an easing to a fraction. 0 and 1 stay exactly as they are.
double eased(Ease ease, double fraction);

}  // namespace oscar::classes
