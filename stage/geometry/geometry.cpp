#include "stage/geometry/geometry.hpp"

#include <cmath>

namespace oscar {
namespace {

template <class T>
std::size_t bytes_of(const Shared<T>& items) {
    return items ? items->size() * sizeof(T) : 0;
}

}  // namespace

Field Field::of(std::string name, std::vector<float> values, std::size_t components, bool on_cells) {
    Field field{.info = {.name = std::move(name), .on_cells = on_cells}, .values = share(std::move(values))};
    field.info.components.resize(components);
    const std::vector<float>& all = *field.values;
    for (std::size_t item = 0; item < all.size() / components; ++item) {
        for (std::size_t c = 0; c < components; ++c) field.info.components[c].add(all[item * components + c]);
        if (components > 1) field.info.range.add(field.size_at(item));
    }
    if (components == 1) field.info.range = field.info.components[0];
    return field;
}

float Field::size_at(std::size_t index) const {
    const float* item = &(*values)[index * width()];
    if (width() == 1) return *item;
    double squares = 0;
    for (std::size_t c = 0; c < width(); ++c) squares += static_cast<double>(item[c]) * item[c];
    return static_cast<float>(std::sqrt(squares));
}

void Geometry::set_points(const std::vector<Vec3>& positions) {
    constexpr double radii_that_are_far = 16;
    Bounds all;
    for (const Vec3& position : positions) all.add(position);
    const bool is_far = !all.empty() && glm::length(all.centre()) > radii_that_are_far * all.radius();
    origin = is_far ? all.centre() : Vec3(0);
    std::vector<Vec3f> near(positions.size());
    for (std::size_t i = 0; i < near.size(); ++i) near[i] = positions[i] - origin;
    points = share(std::move(near));
}

Bounds Geometry::bounds() const {
    Bounds all;
    for (const Vec3f& point : *points) all.add(Vec3(point));
    return {all.low + origin, all.high + origin};
}

const Field* Geometry::find_field(const std::string& name) const {
    for (const Field& field : fields) {
        if (field.info.name == name) return &field;
    }
    return nullptr;
}

std::size_t Geometry::bytes() const {
    constexpr std::size_t bookkeeping = 1000;
    std::size_t total =
        bookkeeping + bytes_of(points) + bytes_of(triangles) + bytes_of(normals) + bytes_of(ids);
    if (normal_corners != triangles) total += bytes_of(normal_corners);
    for (const Field& field : fields) total += bytes_of(field.values);
    return total;
}

}  // namespace oscar
