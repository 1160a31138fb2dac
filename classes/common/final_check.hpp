#pragma once

// The interface of kept objects that may have a warning to give when the script has ended.

#include <optional>

#include "base/error.hpp"

namespace oscar::classes {

class FinalCheck {
public:
    virtual ~FinalCheck() = default;
    virtual std::optional<Diagnostic> final_warning() const = 0;
};

}  // namespace oscar::classes
