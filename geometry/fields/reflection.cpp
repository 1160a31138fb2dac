#include "geometry/fields/reflection.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

bool mentions(const std::string& name, std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return name.find(word) != std::string::npos; });
}

/// Guesses from a vector's name, in lower case, whether it is a pseudo-vector.
bool is_pseudovector(const std::string& name) {
    return mentions(name, {"vort", "curl", "omega", "rotation", "angular", "torque"}) ||
           (mentions(name, {"moment"}) && !mentions(name, {"momentum"})) || name == "rot" || name == "rot_";
}

/// The axes of each component: "xy" for that of a tensor, and "" for a number.
std::vector<std::string> axes_of_components(const std::string& name, std::size_t width) {
    if (mentions(name, {"color", "colour", "rgb"})) return std::vector<std::string>(width);
    switch (width) {
        case 2: return {"x", "y"};
        case 3: return {"x", "y", "z"};
        case 4: return {"xx", "yy", "zz", "xy"};
        case 6: return {"xx", "yy", "zz", "xy", "yz", "xz"};
        case 9: return {"xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"};
        default: return std::vector<std::string>(width);
    }
}

/// The axes of a component that is stored as a field of its own. It must have siblings, as `u_x` has `u_y`.
std::string axes_of_scalar(const std::string& name, const std::set<std::string>& names) {
    for (const std::size_t rank : {2, 1}) {
        const std::string stem = name.substr(0, name.size() - std::min(rank, name.size()));
        const auto has = [&](char axis) { return names.contains(stem + std::string(rank, axis)); };
        if (name.find_first_not_of("xyz", stem.size()) == std::string::npos && has('x') && has('y'))
            return name.substr(stem.size());
    }
    // A flow in a plane has only this one.
    return name == "vorticity" || name == "vorticity_z" ? "z" : "";
}

bool changes_sign(const std::string& name, const std::string& axes, int axis) {
    const bool is_pseudo = axes.size() == 1 && is_pseudovector(name);
    return (std::ranges::count(axes, "xyz"[axis]) % 2 == 1) != is_pseudo;
}

}  // namespace

std::vector<std::string> odd_scalars(const std::vector<FieldInfo>& fields, int axis) {
    std::set<std::string> names;
    for (const FieldInfo& field : fields) names.insert(lower_case(field.name));
    std::vector<std::string> odd;
    for (const FieldInfo& field : fields) {
        const std::string name = lower_case(field.name);
        if (field.components.size() == 1 &&
            (name == "helicity" || changes_sign(name, axes_of_scalar(name, names), axis)))
            odd.push_back(field.name);
    }
    return odd;
}

std::vector<Field> reflected(const std::vector<Field>& fields, int axis,
                             const std::vector<std::string>& odd) {
    std::vector<Field> images;
    for (const Field& field : fields) {
        const std::string name = lower_case(field.info.name);
        const std::vector<std::string> axes = axes_of_components(name, field.width());
        const bool is_odd = std::ranges::count(odd, field.info.name) > 0;
        std::vector<float> signs(axes.size());
        std::ranges::transform(axes, signs.begin(), [&](const std::string& own) {
            return changes_sign(name, own, axis) == is_odd ? 1.0F : -1.0F;
        });
        std::vector<std::size_t> order(signs.size());
        std::iota(order.begin(), order.end(), 0);
        const bool changes = field.info.categories.empty() && std::ranges::count(signs, -1.0F) > 0;
        images.push_back(changes ? rearranged(field, order, signs) : field);
    }
    return images;
}

bool is_odd_in_mirror(const std::vector<FieldInfo>& fields, const Quantity& quantity, int axis,
                      const std::vector<std::string>& odd) {
    // The quantity is evaluated on one point with values that have no symmetry, and on that point's image.
    CellMesh sample{{.points = std::vector{Vec3f(0.3F, 0.5F, 0.7F)}}};
    set_cells(sample, vertex_cells(1));
    float count = 1;
    for (const FieldInfo& field : fields) {
        std::vector<float> values(field.components.size());
        for (float& value : values) value = std::log(++count);
        sample.fields.push_back(
            Field::of(field.name, std::move(values), field.components.size(), field.on_cells));
    }
    CellMesh image = sample;
    image.origin[axis] = -2.0 * sample.point_at(0)[axis];
    image.fields = reflected(sample.fields, axis, odd);
    constexpr double any_time = 0.9;
    const Field before = evaluate_quantity(quantity, sample, any_time);
    const Field after = evaluate_quantity(quantity, image, any_time);
    const double plain = FieldValues(before)[0] * (before.width() > 1 && axis == 0 ? -1 : 1);
    return plain != 0 && std::abs(FieldValues(after)[0] + plain) < 1e-5 * std::abs(plain);
}

}  // namespace oscar::geometry
