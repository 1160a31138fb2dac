#pragma once

#include <optional>

#include "base/error.hpp"

namespace oscar {

/// An object of a kept class that may have a warning to give when the script has ended.
class LooseEnd {
public:
    virtual ~LooseEnd() = default;
    virtual std::optional<Diagnostic> last_warning() const = 0;
};

}  // namespace oscar
