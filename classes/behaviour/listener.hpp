#pragma once

#include <string>

namespace oscar {

/// What takes events by name, as a state machine does.
class Listener {
public:
    virtual ~Listener() = default;
    /// One that it does not know is passed over.
    virtual void hear(const std::string& event) = 0;
};

}  // namespace oscar
