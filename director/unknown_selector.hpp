#pragma once

#include "director/class.hpp"

namespace oscar {

/// The error for a message that `holder` ("the ACTOR `a`"), of `type`, does not know, with the likeliest
/// cure. `more` are selectors that it has besides its class's.
Error unknown_selector(const Class& type, const std::string& holder, const Message& message,
                       std::vector<std::string> more = {});

/// The same for an object, with its own methods and its delegates.
Error unknown_selector(const Object& object, const Message& message);

}  // namespace oscar
