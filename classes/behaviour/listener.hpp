#pragma once

// The interface of objects that take events by name, as a state machine does.

#include <string>

namespace oscar {

class Listener {
public:
    virtual ~Listener() = default;
    /// Unknown events are ignored.
    virtual void hear(const std::string& event) = 0;
};

}  // namespace oscar
