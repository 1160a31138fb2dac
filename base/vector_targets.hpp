#pragma once

// Vector code is compiled for several instruction sets, and Highway chooses the best that the processor has.
// OSCAR_VECTORS may name a lesser one, so that one machine can try them all.

#include <string>
#include <vector>

namespace oscar::inline base {

/// The instruction sets that are compiled in and that the processor has, best first, by Highway's names.
const std::vector<std::string>& vector_targets();
/// The one in use. Each rounds in its own way. Throws if OSCAR_VECTORS names none of them.
const std::string& vector_target();

}  // namespace oscar::inline base
