#pragma once

#include <functional>
#include <string>
#include <vector>

#include "stage/shot.hpp"

namespace oscar {

/// A slot's or a variable's new value, which outlives the run in which it was found.
struct Assignment {
    std::string id;
    std::string slot;
    std::string literal;
    std::optional<View> view;  ///< In their place, for a camera that has been moved.
};

struct FoundChanges {
    std::vector<Assignment> assignments;
    bool has_others = false;  ///< That no assignment can say, such as a new object.
};

/// Does something with the current director's objects, and finds the slots that it has changed.
FoundChanges find_changes(const std::function<void()>& deed);

}  // namespace oscar
