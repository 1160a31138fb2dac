#pragma once

#include <vector>

namespace oscar {

class Actor;
class Director;
class Modeler;

/// The actors that have a modeler, as their own or among the pieces of their own.
std::vector<const Actor*> wearers_of(const Director& director, const Modeler& modeler);

}  // namespace oscar
