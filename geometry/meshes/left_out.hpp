#pragma once

// Collects what a reader could not show, so that the user is told once.

#include "stage/data/geometry.hpp"

namespace oscar::geometry {

/// Appends a message to the geometry's `left_out`, unless it is there already.
inline void add_left_out(PointSet& geometry, const std::string& what) {
    constexpr std::size_t max_length = 2000;
    if (const std::size_t end = what.find("; "); end != std::string::npos) {
        add_left_out(geometry, what.substr(0, end));
        return add_left_out(geometry, what.substr(end + 2));
    }
    std::string& all = geometry.left_out;
    if (all.find(what) != std::string::npos || all.ends_with("; and more")) return;
    all += all.empty() ? what : "; " + (all.size() < max_length ? what : "and more");
}

}  // namespace oscar::geometry
