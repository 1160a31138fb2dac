#include "classes/shapes/modeler_users.hpp"

#include <algorithm>
#include <set>

#include "classes/cast/actor.hpp"
#include "classes/cast/cutter.hpp"
#include "classes/shapes/compounds.hpp"
#include "director/director.hpp"

namespace oscar::classes {
namespace {

/// `searched` holds the modelers that are known not to contain `wanted`, or are being searched.
bool holds_modeler(const Modeler* whole, const Modeler& wanted, std::set<const Modeler*>& searched) {
    if (whole == &wanted) return true;
    const auto* piece = dynamic_cast<const Piece*>(whole);
    const auto* compound = dynamic_cast<const Compound*>(whole);
    const auto* cutter = dynamic_cast<const Cutter*>(whole);
    if ((piece == nullptr && compound == nullptr && cutter == nullptr) || !searched.insert(whole).second)
        return false;
    if (cutter != nullptr) return holds_modeler(cutter->cut_modeler(), wanted, searched);
    if (piece != nullptr) return holds_modeler(piece->modeler().get(), wanted, searched);
    return std::ranges::any_of(compound->of().get(), [&](const Object* inner) {
        return holds_modeler(dynamic_cast<const Modeler*>(inner), wanted, searched);
    });
}

}  // namespace

std::vector<const Actor*> actors_using(const Director& director, const Modeler& modeler) {
    std::vector<const Actor*> found;
    for (const Actor* actor : director.kept<Actor>()) {
        std::set<const Modeler*> searched;
        if (holds_modeler(actor->modeler().get(), modeler, searched) ||
            holds_modeler(actor->draft_modeler().get(), modeler, searched))
            found.push_back(actor);
    }
    return found;
}

}  // namespace oscar::classes
