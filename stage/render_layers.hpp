#pragma once

// Splits a shot into one for each of its renderers. Until then the instances of all lie together, so that
// timelines and takes need know nothing of layers.

#include "stage/shot.hpp"

namespace oscar::inline stage {

/// Keeps an actor's instances in two layers apart. Applied twice, it gives the identity back.
inline Identity identity_in_layer(Identity identity, std::uint32_t layer) {
    return identity ^ (layer * 0x9E3779B97F4A7C15U);
}

/// What one renderer sees, as a shot with no layers. Layer 0 is the first renderer's. Motion blur is to be
/// added afterwards.
Shot layer_of(const Shot& shot, std::uint32_t layer);
/// The first renderer's shot, and then those that are drawn over it.
std::vector<Shot> drawn_layers_of(Shot shot);
/// Gives `shot` those instances of `layer` that it lacks, for a format that has no layers.
void merge_layer(Shot& shot, const Shot& layer);

}  // namespace oscar::inline stage
