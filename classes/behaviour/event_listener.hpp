#pragma once

// The interface of objects that take events by name, as a state machine does.

#include <string>

namespace oscar::classes {

class EventListener {
public:
    virtual ~EventListener() = default;
    /// Unknown events are ignored.
    virtual void handle_event(const std::string& event) = 0;
};

}  // namespace oscar::classes
