#include "geometry/fields/derivatives.hpp"

#include "geometry/fields/field_operations.hpp"
#include "geometry/recipes/registration.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

Field along_plane(const Field& gradient, const Vec3& normal) {
    std::vector<double> values = doubles_of(gradient);
    for (std::size_t at = 0; at < values.size(); at += 3) {
        const double across = glm::dot(Vec3(values[at], values[at + 1], values[at + 2]), normal);
        for (int axis = 0; axis < 3; ++axis) values[at + axis] -= across * normal[axis];
    }
    return field_from_rounded("", std::move(values), gradient.width(), gradient.info.on_cells);
}

/// `T` is the type that the results are held in.
template <class T>
void add_flow_measures(CellMesh& mesh, const Field& gradient) {
    const FieldValues values(gradient);
    std::vector<T> vorticity(3 * gradient.item_count());
    std::vector<T> q(gradient.item_count());
    std::vector<T> divergence(gradient.item_count());
    for (std::size_t item = 0; item < q.size(); ++item) {
        const auto slope = [&](std::size_t of, std::size_t by) { return values[9 * item + 3 * of + by]; };
        double minors = 0;
        for (std::size_t i = 0; i < 3; ++i) {
            const std::size_t j = (i + 1) % 3;
            const std::size_t k = (i + 2) % 3;
            vorticity[3 * item + i] = static_cast<T>(slope(k, j) - slope(j, k));
            minors += slope(j, j) * slope(k, k) - slope(j, k) * slope(k, j);
        }
        q[item] = static_cast<T>(minors);
        divergence[item] = static_cast<T>(slope(0, 0) + slope(1, 1) + slope(2, 2));
    }
    const bool on_cells = gradient.info.on_cells;
    mesh.set_field(field_from("vorticity", std::move(vorticity), 3, on_cells));
    mesh.set_field(field_from("Q", std::move(q), 1, on_cells));
    mesh.set_field(field_from("divergence", std::move(divergence), 1, on_cells));
}

}  // namespace

CellMesh DerivativesOp::apply(const CellMesh& given) const {
    CellMesh mesh = highest_cells(given);
    const Field* found = mesh.find_field(gradient_field);
    if (found == nullptr) return mesh;  // the mesh was empty then
    Field gradient = normal != Vec3(0) ? along_plane(*found, glm::normalize(normal)) : *found;
    std::erase_if(mesh.fields, [](const Field& field) { return field.info.name == gradient_field; });
    gradient.info.name = "gradient";
    mesh.set_field(gradient);
    if (gradient.width() != 9) return mesh;
    const double largest = gradient.info.range.high;
    const bool fits_floats = suits_floats({0, largest * largest});
    (fits_floats ? add_flow_measures<float> : add_flow_measures<double>)(mesh, gradient);
    return mesh;
}

OSCAR_OPERATION(DerivativesOp);

}  // namespace oscar::geometry
