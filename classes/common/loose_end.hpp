#pragma once

// The interface of kept objects that may have a warning to give when the script has ended.

#include <optional>

#include "base/error.hpp"

namespace oscar {

class LooseEnd {
public:
    virtual ~LooseEnd() = default;
    virtual std::optional<Diagnostic> last_warning() const = 0;
};

}  // namespace oscar
