#pragma once

// How points, and scalar, vector and tensor fields, change when a mesh is mirrored across a plane.

#include "stage/data/geometry.hpp"
#include "stage/quantity.hpp"

namespace oscar::geometry {

enum class Parity : std::uint8_t {
    proper,     ///< As a temperature, a velocity or a stress.
    pseudo,     ///< With a further change of sign, as a helicity or a vorticity.
    unchanged,  ///< Its components are mere numbers, as a colour's are.
};

struct FieldParity {
    std::string name;
    Parity parity = Parity::proper;
    // For a component that is stored as a field of its own: `u_` and `x`, for `u_x` beside `u_y`.
    std::string family;
    std::string axes;

    bool operator==(const FieldParity&) const = default;
    void fields(auto& visit) { visit(name, parity, family, axes); }
};

/// Guesses from the fields' names.
std::vector<FieldParity> parities_of(const std::vector<FieldInfo>& fields);

struct Reflection {
    Vec3 normal{1, 0, 0};
    double position = 0;  ///< The plane's distance from (0, 0, 0), along the normal.
    std::vector<FieldParity> parities;

    /// Sets that of a field, and of the others of its family.
    void set_parity(const std::string& name, Parity parity);
    /// A point that is on the plane but for rounding stays exactly as it is.
    SharedArray<Vec3f> reflected_points(const PointSet& points) const;
    /// Vectors and tensors are recognised by their width.
    std::vector<Field> reflected(const std::vector<Field>& originals) const;
    /// That of a quantity of these fields. Nothing if it has none, as `p + U.x` has none across x.
    std::optional<Parity> parity_of(const Quantity& quantity, const std::vector<FieldInfo>& known) const;

    bool operator==(const Reflection&) const = default;
    void fields(auto& visit) { visit(normal, position, parities); }
};

}  // namespace oscar::geometry
