#pragma once

// Words the error for a message that an object does not understand, with the likeliest fix.

#include "director/class.hpp"

namespace oscar::inline director {

/// `holder` describes the receiver ("the ACTOR `a`"). `more` lists selectors that it has besides its class's.
Error unknown_selector(const Class& type, const std::string& holder, const Message& message,
                       std::vector<std::string> more = {});

/// This overload also considers the object's own methods and its delegates.
Error unknown_selector(const Object& object, const Message& message);

}  // namespace oscar::inline director
