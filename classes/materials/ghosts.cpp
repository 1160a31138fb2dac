#include "classes/materials/ghosts.hpp"

#include "base/archive.hpp"

namespace oscar::classes {

void number_ghosts(std::span<Instance> drawn, const MaterialOverride& whole, Identity actor) {
    const double opacity = whole.opacity * (whole.material != nullptr ? whole.material->opacity() : 1);
    for (std::size_t i = 0; i < drawn.size(); ++i) {
        Material& part = drawn[i].material;
        if (whole.ghost == 0 || part.ghost == 0 || part.opacity >= 1) {
            part.ghost = 0;
        } else if (part.ghost != whole.ghost) {
            part.ghost = hash_of(actor, part.ghost).low;
        } else if (part.opacity < opacity) {
            // A window must not hide what is behind it once the whole starts to fade.
            part.ghost = hash_of(actor, whole.ghost, i).low;
        }
    }
}

Identity ghost_of_copy(const Material& recorded, Identity whole) {
    if (whole == 0 || recorded.opacity >= 1) return whole;
    return recorded.ghost != 0 ? hash_of(whole, recorded.ghost).low : 0;
}

}  // namespace oscar::classes
