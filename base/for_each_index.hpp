#pragma once

#include <cstddef>
#include <functional>

namespace oscar {

/// In parallel. Of several errors the earliest is thrown, so that the message does not depend on timing.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace oscar
