#pragma once

// What scenes know of a CUTAWAY, which may cut another modeler, or an actor where it stands.

#include <span>

#include "stage/shot.hpp"

namespace oscar::classes {

class Actor;
class Modeler;

class Cutter {
public:
    virtual ~Cutter() = default;

    /// The modeler whose instances it draws cut, or null.
    virtual const Modeler* cut_modeler() const = 0;
    /// The actor that it cuts, with all below it, or null.
    virtual const Actor* cut_actor() const = 0;
    /// Cuts the chosen instances, which `placement` has taken from the plane's space. That may add instances
    /// at the end. For each of those it returns the index of the one that it was made from.
    virtual std::vector<std::size_t> cut(std::vector<Instance>& instances,
                                         std::span<const std::size_t> chosen,
                                         const Mat4& placement) const = 0;
};

/// Applies the cutters that have actors. `owners` has the actor of each of the last instances.
void cut_actors(std::span<Cutter* const> cutters, std::vector<const Actor*> owners,
                std::vector<Instance>& instances);

}  // namespace oscar::classes
