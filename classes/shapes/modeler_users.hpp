#pragma once

// Finds the actors that draw a modeler.

#include <vector>

namespace oscar::inline director {
class Director;
}

namespace oscar::classes {

class Actor;
class Modeler;

/// The actors that use a modeler, directly or inside pieces and compounds.
std::vector<const Actor*> actors_using(const Director& director, const Modeler& modeler);

}  // namespace oscar::classes
