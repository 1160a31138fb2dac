#pragma once

// Finds the slots and variables that some script code changes, so that the studio can write them to the
// script.

#include <functional>
#include <string>
#include <vector>

#include "stage/shot.hpp"

namespace oscar::app {

/// A slot's or a variable's new value, which outlives the run in which it was found.
struct Assignment {
    std::string id;
    std::string slot;
    std::string literal;
    std::optional<Camera> view;  ///< Replaces `slot` and `literal` for a camera that has been moved.
};

struct FoundChanges {
    std::vector<Assignment> assignments;
    bool has_others = false;  ///< There were changes that no assignment can express, such as a new object.
};

/// Calls `action`, and reports what it has changed among the current director's objects.
FoundChanges find_changes(const std::function<void()>& action);

}  // namespace oscar::app
