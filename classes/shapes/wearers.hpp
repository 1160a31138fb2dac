#pragma once

// Finds the actors that draw a modeler.

#include <vector>

namespace oscar {

class Actor;
class Director;
class Modeler;

/// The actors that use a modeler, directly or inside pieces and compounds.
std::vector<const Actor*> wearers_of(const Director& director, const Modeler& modeler);

}  // namespace oscar
