#pragma once

#include <string>
#include <vector>

namespace oscar {

/// A place in the table of easings; 0 is linear.
enum class Ease : unsigned char {};
std::vector<std::string> names_of(Ease tag);

/// 0 and 1 stay exactly as they are.
double eased(Ease ease, double fraction);

}  // namespace oscar
