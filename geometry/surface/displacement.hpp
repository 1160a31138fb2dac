#pragma once

// Moves a surface along its normals by the height that a material's program gives.

#include "geometry/recipes/operation.hpp"
#include "stage/surface_program.hpp"

namespace oscar::inline stage {
struct Material;
struct Shot;
}  // namespace oscar::inline stage

namespace oscar::geometry {

struct DisplaceOp {
    SurfaceProgram program;             ///< Reduced to the steps that the height needs.
    double amount = 0;                  ///< How far a height of 1 moves the surface.
    std::vector<Vec3> material_values;  ///< The material's inputs that the program reads, in order.
    std::size_t max_triangles = 0;      ///< The surface is first refined, up to this many.

    static const OperationType type;
    static constexpr OperationTraits traits{.is_from_material = true};
    Geometry apply(const Geometry& geometry, const OperationContext& context) const;
    void fields(auto& visit) { visit(program, amount, material_values, max_triangles); }
};

/// The operation that moves a surface outwards by `amount` times the program's height.
DisplaceOp displacement_by(const SurfaceProgram& program, double amount, const Material& material);
/// Makes the displacements in a shot coarser the more there are, so that together they fit in memory.
void budget_displacements(Shot& shot);

}  // namespace oscar::geometry
