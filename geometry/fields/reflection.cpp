#include "geometry/fields/reflection.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "geometry/fields/quantity.hpp"
#include "geometry/meshes/connectivity_builder.hpp"
#include "geometry/meshes/parallel_arrays.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

bool mentions(const std::string& name, std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](const char* word) { return name.find(word) != std::string::npos; });
}

/// Guesses from a vector's name, in lower case, whether it is a pseudovector.
bool is_pseudovector(std::string name) {
    if (mentions(name, {"angular", "rotational", "ang_"})) return true;
    if (mentions(name, {"force", "potential", "velocity", "momentum", "current", "electric"})) return false;
    if (mentions(name, {"magneti"})) return true;
    if (mentions(name, {"vort", "curl", "omega", "rotation", "torque", "moment", "spin"}))
        return !mentions(name, {"dipole"});
    std::erase_if(name, [](char letter) { return letter < 'a' || letter > 'z'; });
    // Abaqus has `UR`, `VR`, `AR`, `RM` and `CM` for rotations and moments.
    static const std::set<std::string> whole_names{"b",        "h",   "bfield", "hfield", "bcc",
                                                   "magfield", "rot", "ur",     "vr",     "ar",
                                                   "rm",       "cm",  "angvel", "angmom"};
    return whole_names.contains(name);
}

/// Finds the family of a component that is stored as a field of its own. `names` are in lower case.
void find_family(FieldParity& field, const std::set<std::string>& names) {
    const std::string name = lower_case(field.name);
    for (const std::size_t rank : {2, 1}) {
        const std::string stem = name.substr(0, name.size() - std::min(rank, name.size()));
        const auto has = [&](char axis) { return names.contains(stem + std::string(rank, axis)); };
        const bool is_whole = (has('x') && has('y')) || (has('z') && (has('x') || has('y')));
        // A flow in a plane has only one component of vorticity.
        const bool may_be_alone =
            rank == 1 && (stem.ends_with('_') || stem == "vort") && is_pseudovector(stem);
        if (name.find_first_not_of("xyz", stem.size()) == std::string::npos && (is_whole || may_be_alone)) {
            field.family = stem;
            field.axes = name.substr(stem.size());
            return;
        }
    }
    if (name == "vorticity") field = {.name = field.name, .family = name, .axes = "z"};
    if (name.size() == 1 && name >= "u" && name <= "w" && names.contains("u") && names.contains("v"))
        field = {.name = field.name, .family = "uvw", .axes = {"xyz"[name[0] - 'u']}};
}

/// The axes of each component: "xy" for that of a tensor, and "" for a number.
std::vector<std::string> axes_of_components(std::size_t width) {
    switch (width) {
        case 2: return {"x", "y"};
        case 3: return {"x", "y", "z"};
        case 4: return {"xx", "yy", "zz", "xy"};
        case 6: return {"xx", "yy", "zz", "xy", "yz", "xz"};
        case 9: return {"xx", "xy", "xz", "yx", "yy", "yz", "zx", "zy", "zz"};
        default: return std::vector<std::string>(width);
    }
}

/// One component of a vector or a tensor, and where its values are.
struct TensorComponent {
    std::string axes;
    const Field* field;
    std::size_t index;
};

/// How much of `source` goes into the image's component along `axes`. A symmetric tensor's xy is its yx too.
double share_of(const TensorComponent& source, const std::vector<TensorComponent>& all,
                const std::string& axes, const Mat3& matrix) {
    const auto product = [&](const std::string& from) {
        double factor = 1;
        for (std::size_t i = 0; i < axes.size(); ++i) factor *= matrix[from[i] - 'x'][axes[i] - 'x'];
        return factor;
    };
    const std::string transposed(source.axes.rbegin(), source.axes.rend());
    return product(source.axes) +
           (std::ranges::count(all, transposed, &TensorComponent::axes) == 0 ? product(transposed) : 0);
}

/// The image of a field whose components lie along `axes`, and are among `sources`.
Field image_of(const Field& field, const std::vector<std::string>& axes,
               const std::vector<TensorComponent>& sources, const Mat3& matrix, double sign) {
    Buffer<double> values = array_filled(field.values.size(), 0.0);
    bool is_wide = false;
    for (std::size_t c = 0; c < axes.size(); ++c) {
        for (const TensorComponent& source : sources) {
            const double share =
                axes[c].empty() ? (source.index == c ? 1 : 0) : share_of(source, sources, axes[c], matrix);
            if (share == 0) continue;  // or a NaN would spread
            const FieldValues given(*source.field);
            is_wide = is_wide || given.is_wide();
            for_each_item(field.item_count(), [&](std::size_t item) {
                values[item * axes.size() + c] +=
                    sign * share * given[item * source.field->width() + source.index];
            });
        }
    }
    return is_wide ? field_from(field.info.name, std::move(values), axes.size(), field.info.on_cells)
                   : field_from_rounded(field.info.name, std::move(values), axes.size(), field.info.on_cells);
}

}  // namespace

std::vector<FieldParity> parities_of(const std::vector<FieldInfo>& fields) {
    std::set<std::string> scalars;
    for (const FieldInfo& field : fields) {
        if (field.components.size() == 1) scalars.insert(lower_case(field.name));
    }
    std::vector<FieldParity> parities;
    for (const FieldInfo& field : fields) {
        if (field.name.empty() || std::ranges::count(parities, field.name, &FieldParity::name) > 0) continue;
        FieldParity& own = parities.emplace_back(FieldParity{field.name});
        const std::size_t width = field.components.size();
        if (width == 1) find_family(own, scalars);
        const std::string name = own.axes.empty() ? lower_case(field.name) : own.family;
        const bool is_vector = width == 2 || width == 3 || own.axes.size() == 1;
        const bool is_its_gradient = width == 9 && mentions(name, {"grad"});
        if ((is_vector || is_its_gradient) && is_pseudovector(name)) own.parity = Parity::pseudo;
        if (mentions(name, {"helicity"})) own.parity = Parity::pseudo;
        if (mentions(name, {"color", "colour", "rgb", "tcoord", "texture"})) own.parity = Parity::unchanged;
    }
    return parities;
}

void Reflection::set_parity(const std::string& name, Parity parity) {
    const auto named = std::ranges::find(parities, name, &FieldParity::name);
    if (named == parities.end()) return;
    for (FieldParity& one : parities) {
        if (one.name == name || (!one.axes.empty() && !named->axes.empty() && one.family == named->family))
            one.parity = parity;
    }
}

SharedArray<Vec3f> Reflection::reflected_points(const PointSet& points) const {
    const Vec3 unit = glm::normalize(normal);
    const double plane = position - glm::dot(unit, points.origin);
    // An oblique plane is itself known only as well as the furthest points.
    const double slack = glm::any(glm::equal(unit, Vec3(1))) ? 0 : points.bounds().radius();
    return array_of(points.points.size(), [&](std::size_t i) {
        const Vec3 point = points.points[i];
        const double height = glm::dot(unit, point) - plane;
        const double rounding = 4e-7 * (glm::dot(glm::abs(unit), glm::abs(point)) + std::abs(plane) + slack);
        return Vec3f(std::abs(height) > rounding ? point - 2 * height * unit : point);
    });
}

std::vector<Field> Reflection::reflected(const std::vector<Field>& originals) const {
    const Vec3 unit = glm::normalize(normal);
    const Mat3 matrix = Mat3(1) - 2.0 * glm::outerProduct(unit, unit);
    const auto parity_for = [&](const Field& field) {
        const auto found = std::ranges::find(parities, field.info.name, &FieldParity::name);
        return found != parities.end() ? *found : FieldParity();
    };
    std::vector<Field> images = originals;
    for (std::size_t i = 0; i < images.size(); ++i) {
        const Field& field = originals[i];
        const FieldParity own = parity_for(field);
        const bool is_component = !own.axes.empty() && field.width() == 1;
        const std::vector<std::string> axes =
            is_component ? std::vector{own.axes} : axes_of_components(field.width());
        if (own.parity == Parity::unchanged || field.info.is_discrete() ||
            (own.parity == Parity::proper && axes[0].empty()))
            continue;
        std::vector<TensorComponent> sources;
        for (std::size_t c = 0; c < axes.size() && !is_component; ++c)
            sources.push_back({axes[c], &field, c});
        for (const Field& other : is_component ? originals : std::span<const Field>()) {
            const FieldParity its = parity_for(other);
            if (its.family == own.family && its.axes.size() == own.axes.size() && other.width() == 1 &&
                other.info.on_cells == field.info.on_cells &&
                std::ranges::count(sources, its.axes, &TensorComponent::axes) == 0)
                sources.push_back({its.axes, &other, 0});
        }
        images[i] = image_of(field, axes, sources, matrix, own.parity == Parity::pseudo ? -1 : 1);
    }
    return images;
}

std::optional<Parity> Reflection::parity_of(const Quantity& quantity,
                                            const std::vector<FieldInfo>& known) const {
    // The quantity is evaluated on one point with values that have no symmetry, and on that point's image.
    const Vec3 unit = glm::normalize(normal);
    CellMesh sample{{.origin = Vec3(0.3, 0.5, 0.7) + position * unit, .points = std::vector{Vec3f(0)}}};
    set_cells(sample, vertex_cells(1));
    float count = 1;
    for (const FieldInfo& field : known) {
        std::vector<float> values(field.components.size());
        for (float& value : values) value = std::log(++count);
        sample.fields.push_back(
            Field::of(field.name, std::move(values), field.components.size(), field.on_cells));
    }
    CellMesh image = sample;
    image.origin -= 2 * (glm::dot(unit, sample.origin) - position) * unit;
    image.fields = reflected(sample.fields);
    constexpr double any_time = 0.9;
    Field before = evaluate_quantity(quantity, sample, any_time);
    before.info.name.clear();
    const std::vector<double> proper = doubles_of(reflected({before})[0]);
    const std::vector<double> after = doubles_of(evaluate_quantity(quantity, image, any_time));
    const double slack = 1e-4 * std::abs(FieldValues(before).scalar_at(0));
    for (const double sign : {1.0, -1.0}) {
        if (std::ranges::equal(proper, after,
                               [&](double a, double b) { return !(std::abs(sign * a - b) > slack); }))
            return sign > 0 ? Parity::proper : Parity::pseudo;
    }
    return std::nullopt;
}

}  // namespace oscar::geometry
