#include "stage/data/geometry.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "stage/data/mesh.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar {
namespace {

template <class T>
std::size_t bytes_of(const Shared<T>& items) {
    return items ? items->size() * sizeof(T) : 0;
}

double square_of(const float* vector, std::size_t width) {
    double sum = 0;
    for (std::size_t c = 0; c < width; ++c) sum += static_cast<double>(vector[c]) * vector[c];
    return sum;
}

/// Adds as many values to the ranges of their components as vector instructions can, and says how many.
std::size_t add_in_lanes(const std::vector<float>& values, std::vector<Range>& components) {
    constexpr std::size_t lanes = 12;
    if (lanes % components.size() != 0) return 0;
    std::array<float, lanes> low{};
    std::array<float, lanes> high{};
    low.fill(INFINITY);
    high.fill(-INFINITY);
    std::size_t done = 0;
    for (; done + lanes <= values.size(); done += lanes) {
        for (std::size_t i = 0; i < lanes; ++i) {
            const float value = values[done + i];
            low[i] = value < low[i] ? value : low[i];
            high[i] = value > high[i] ? value : high[i];
        }
    }
    // An infinity has hidden the finite extreme.
    if (*std::min_element(low.begin(), low.end()) == -INFINITY ||
        *std::max_element(high.begin(), high.end()) == INFINITY)
        return 0;
    for (std::size_t i = 0; i < lanes; ++i) {
        components[i % components.size()].add(low[i]);
        components[i % components.size()].add(high[i]);
    }
    return done;
}

/// Spelt out by axis, which is quicker than GLM's `min` and `max`.
template <class Point>
Bounds bounds_of(const std::vector<Point>& points) {
    Point low(INFINITY);
    Point high(-INFINITY);
    for (const Point& point : points) {
        low.x = point.x < low.x ? point.x : low.x;
        low.y = point.y < low.y ? point.y : low.y;
        low.z = point.z < low.z ? point.z : low.z;
        high.x = point.x > high.x ? point.x : high.x;
        high.y = point.y > high.y ? point.y : high.y;
        high.z = point.z > high.z ? point.z : high.z;
    }
    return {low, high};
}

}  // namespace

Field Field::of(std::string name, std::vector<float> values, std::size_t components, bool on_cells) {
    Field field{.info = {.name = std::move(name), .on_cells = on_cells}, .values = share(std::move(values))};
    field.info.components.resize(components);
    const std::vector<float>& all = *field.values;
    const std::size_t count = all.size() / components;
    for (std::size_t i = add_in_lanes(all, field.info.components); i < all.size(); ++i)
        field.info.components[i % components].add(all[i]);
    field.info.range = field.info.components[0];
    if (components == 1) return field;
    Range squares;
    for (std::size_t item = 0; item < count; ++item)
        squares.add(square_of(&all[item * components], components));
    field.info.range = squares.empty() ? squares
                                       : Range{static_cast<float>(std::sqrt(squares.low)),
                                               static_cast<float>(std::sqrt(squares.high))};
    return field;
}

float Field::size_at(std::size_t index) const {
    const float* item = &(*values)[index * width()];
    if (width() == 1) return *item;
    return static_cast<float>(std::sqrt(square_of(item, width())));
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

Field Field::gathered(const std::vector<std::uint32_t>& places) const {
    const std::size_t each = width();
    Field field = with_values(*this, [&]<class T>(const std::vector<T>& all) {
        std::vector<T> found(places.size() * each);
        for (std::size_t i = 0; i < places.size(); ++i)
            std::copy_n(&all[places[i] * each], each, &found[i * each]);
        return field_from(info.name, std::move(found), each, info.on_cells);
    });
    field.info.kinds = info.kinds;
    return field;
}

std::pair<std::string, int> component_named(const std::string& name) {
    const bool fits = (name.size() == 1 || (name.size() > 2 && name[name.size() - 2] == '.')) &&
                      name.back() >= 'x' && name.back() <= 'z';
    if (!fits) return {"", -1};
    return {name.substr(0, std::max<std::size_t>(name.size(), 2) - 2), name.back() - 'x'};
}

void Geometry::set_points(const std::vector<Vec3>& positions) {
    constexpr double radii_that_are_far = 16;
    const Bounds all = bounds_of(positions);
    const bool is_far = !all.empty() && glm::length(all.centre()) > radii_that_are_far * all.radius();
    origin = is_far ? all.centre() : Vec3(0);
    std::vector<Vec3f> near(positions.size());
    for (std::size_t i = 0; i < near.size(); ++i) {
        const Vec3& far = positions[i];
        near[i] = {static_cast<float>(far.x - origin.x), static_cast<float>(far.y - origin.y),
                   static_cast<float>(far.z - origin.z)};
    }
    points = share(std::move(near));
}

Bounds Geometry::bounds() const {
    const Bounds near = bounds_of(*points);
    return {near.low + origin, near.high + origin};
}

std::size_t Geometry::point_count() const {
    return mesh && mesh->is_lattice ? mesh->grid_points() : points->size();
}

Vec3f Geometry::point_at(std::size_t index) const {
    if (!mesh || !mesh->is_lattice) return (*points)[index];
    Vec3 point = (*points)[0];
    for (unsigned axis = 0; axis < 3; ++axis) {
        const auto side = static_cast<std::size_t>(mesh->grid[axis]);
        if (side > 1)
            point += Vec3((*points)[1U << axis] - (*points)[0]) *
                     (static_cast<double>(index % side) / static_cast<double>(side - 1));
        index /= side;
    }
    return point;
}

Shared<Vec3f> Geometry::points_at(const std::vector<std::uint32_t>& places) const {
    std::vector<Vec3f> found(places.size());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = point_at(places[i]);
    return share(std::move(found));
}

Geometry::Counts Geometry::counts() const {
    return in_file.value_or(
        Counts{point_count(), mesh ? mesh->cell_count() : (triangles ? triangles->size() : 0)});
}

const Field* Geometry::find_field(const std::string& name, std::optional<bool> on_cells) const {
    for (const Field& field : fields) {
        if (field.info.name == name && on_cells.value_or(field.info.on_cells) == field.info.on_cells)
            return &field;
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
    if (!vector.empty()) {
        Field component = rearranged(*whole, {static_cast<std::size_t>(axis)});
        component.info.name = name;
        return component;
    }
    std::vector<float> values(points->size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(position(i)[axis]);
    return Field::of(name, std::move(values));
}

void Geometry::set_field(Field field) {
    std::erase_if(fields, [&](const Field& old) { return old.info.name == field.info.name; });
    fields.push_back(std::move(field));
}

std::size_t Geometry::bytes() const {
    constexpr std::size_t bookkeeping = 1000;
    std::size_t total = bookkeeping + bytes_of(points) + bytes_of(triangles) + bytes_of(normals) +
                        bytes_of(ids) + bytes_of(radii) + bytes_of(bonds) + bytes_of(molecules) +
                        bytes_of(uvs) + bytes_of(colors);
    if (mesh) total += mesh->bytes();
    if (normal_corners != triangles) total += bytes_of(normal_corners);
    for (const Field& field : fields)
        total += bytes_of(field.values) * (wide_values(field) != nullptr ? 3 : 1);
    return total;
}

}  // namespace oscar
