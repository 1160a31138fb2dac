#pragma once

#include "stage/geometry/geometry.hpp"

namespace oscar {

/// Adds to what the user is told of `left_out`, unless that says it already.
inline void add_left_out(Geometry& geometry, const std::string& what) {
    constexpr std::size_t longest = 2000;
    std::string& all = geometry.left_out;
    if (all.find(what) != std::string::npos || all.ends_with("; and more")) return;
    all += all.empty() ? what : "; " + (all.size() < longest ? what : "and more");
}

}  // namespace oscar
