#include "stage/geometry/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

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

std::vector<float> Field::numbers() const {
    if (!info.kinds.empty())
        return by_kind(
            [](const std::string& kind) { return static_cast<float>(parse_number(kind).value_or(NAN)); });
    std::vector<float> sizes(values->size() / width());
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = size_at(i);
    return sizes;
}

std::vector<float> Field::by_kind(const std::function<float(const std::string&)>& value_of) const {
    std::vector<float> table(info.kinds.size());
    std::transform(info.kinds.begin(), info.kinds.end(), table.begin(), value_of);
    std::vector<float> found(values->size() / width(), NAN);
    for (std::size_t i = 0; i < found.size() && !table.empty(); ++i)
        found[i] = table[static_cast<std::size_t>((*values)[i])];
    return found;
}

Field Field::picked(const std::vector<std::uint32_t>& places, bool on_cells) const {
    std::vector<float> found(places.size());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = size_at(places[i]);
    return of(info.name, std::move(found), 1, on_cells);
}

std::pair<std::string, int> component_named(const std::string& name) {
    const bool fits = (name.size() == 1 || (name.size() > 2 && name[name.size() - 2] == '.')) &&
                      name.back() >= 'x' && name.back() <= 'z';
    if (!fits) return {"", -1};
    return {name.substr(0, std::max<std::size_t>(name.size(), 2) - 2), name.back() - 'x'};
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
    Vec3f low(INFINITY);
    Vec3f high(-INFINITY);
    for (const Vec3f& point : *points) {
        low = glm::min(low, point);
        high = glm::max(high, point);
    }
    return {Vec3(low) + origin, Vec3(high) + origin};
}

const Field* Geometry::find_field(const std::string& name) const {
    for (const Field& field : fields) {
        if (field.info.name == name) return &field;
    }
    return nullptr;
}

std::optional<Field> Geometry::field_named(const std::string& name) const {
    if (const Field* own = find_field(name)) return *own;
    const auto [vector, axis] = component_named(name);
    const Field* whole = find_field(vector);
    if (axis < 0 ||
        (!vector.empty() && (whole == nullptr || static_cast<int>(whole->width()) <= std::max(axis, 1))))
        return std::nullopt;
    std::vector<float> values(vector.empty() ? points->size() : whole->values->size() / whole->width());
    for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = vector.empty() ? static_cast<float>(position(i)[axis])
                                   : (*whole->values)[i * whole->width() + axis];
    return Field::of(name, std::move(values), 1, !vector.empty() && whole->info.on_cells);
}

void Geometry::set_field(Field field) {
    std::erase_if(fields, [&](const Field& old) { return old.info.name == field.info.name; });
    fields.push_back(std::move(field));
}

std::size_t Geometry::bytes() const {
    constexpr std::size_t bookkeeping = 1000;
    std::size_t total = bookkeeping + bytes_of(points) + bytes_of(triangles) + bytes_of(normals) +
                        bytes_of(ids) + bytes_of(radii) + bytes_of(bonds) + bytes_of(molecules);
    if (normal_corners != triangles) total += bytes_of(normal_corners);
    for (const Field& field : fields) total += bytes_of(field.values);
    return total;
}

}  // namespace oscar
