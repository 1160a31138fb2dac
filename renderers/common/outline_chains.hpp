#pragma once

// Joins the places where outlines pass between the samples of a square grid into smooth lines. A line is
// judged along its length, so that a doubtful one is faint as a whole, and neither dashed nor specked.

#include <span>
#include <vector>

#include "base/math.hpp"

namespace oscar::renderers {

/// An outline passes between a sample and the next one to its right, or below it.
struct Crossing {
    glm::ivec2 sample;
    int axis;        ///< 0 for right, and 1 for below.
    float evidence;  ///< How surely there is a line, from 0 to 1.
    float opacity;   ///< How much of it is seen.
    float boldness;  ///< What it adds to the length of its line, up to 1.
};

/// A line with no more evidence than this, on average, does not show.
inline constexpr float least_evidence = 0.25F;

/// A straight piece of an outline. Samples lie at whole numbers.
struct OutlinePiece {
    Vec2f from;
    Vec2f to;
    float opacity;
};

/// `crossings` are in the order of their rows, columns and axes, in a grid of `extent` samples. A loose line
/// that is not longer than `speck` samples is left out.
std::vector<OutlinePiece> join_crossings(std::span<const Crossing> crossings, glm::ivec2 extent, float speck);

}  // namespace oscar::renderers
