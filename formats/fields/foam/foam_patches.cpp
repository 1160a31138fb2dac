#include "formats/fields/foam/foam_patches.hpp"

#include <regex.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

namespace oscar::formats {
namespace {

bool matches_foam_pattern(const std::string& key, const std::string& name) {
    // Counted repeats can take any amount of memory to compile.
    if (!key.starts_with('"') || key.size() > 2000 || key.find('{') != std::string::npos) return false;
    const bool ignores_case = key.starts_with("\"(?i)");
    const std::string pattern = "^(" + without_foam_quotes(key).substr(ignores_case ? 4 : 0) + ")$";
    regex_t compiled{};
    if (regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0)) != 0)
        return false;
    const bool fits = regexec(&compiled, name.c_str(), 0, nullptr, 0) == 0;
    regfree(&compiled);
    return fits;
}

/// A patch's boundary condition: by its name, else the last entry for one of its groups, else the last
/// matching pattern. Null if it has none.
const FoamDictionary* condition_of(const FoamPatch& patch, const FoamDictionary& boundary) {
    if (const FoamEntry* named = boundary.find(patch.name)) return named->dictionary.get();
    for (const FoamEntry& entry : std::views::reverse(boundary.entries)) {
        if (std::ranges::count(patch.groups, entry.key) > 0) return entry.dictionary.get();
    }
    if (patch.is_constraint()) return nullptr;
    for (const FoamEntry& entry : std::views::reverse(boundary.entries)) {
        if (matches_foam_pattern(entry.key, patch.name)) return entry.dictionary.get();
    }
    return nullptr;
}

using FoamItem = std::array<double, 9>;

/// A vector or a tensor after a rotation or a reflection.
FoamItem transformed(FoamItem item, std::size_t width, const Mat3& by) {
    if (width == 1) return item;
    if (width == 3) {
        const Vec3 rotated = by * Vec3(item[0], item[1], item[2]);
        return {rotated.x, rotated.y, rotated.z};
    }
    constexpr std::array<int, 9> symmetric{0, 1, 2, 1, 3, 4, 2, 4, 5};
    Mat3 tensor(0);
    for (int i = 0; i < 9; ++i) tensor[i % 3][i / 3] = item[width == 6 ? symmetric[i] : i];
    tensor = by * tensor * glm::transpose(by);
    for (int i = 0; i < 9; ++i) item[width == 6 ? symmetric[i] : i] = tensor[i % 3][i / 3];
    return item;
}

Mat3 reflection_along(const Vec3& unit) {
    return Mat3(1) - 2.0 * glm::outerProduct(unit, unit);
}

/// The shortest rotation from one unit vector to another. Opposite vectors fix no axis, and give -I.
Mat3 rotation_between(const Vec3& from, const Vec3& to) {
    if (glm::length(from + to) < 1e-6) return Mat3(-1);
    return reflection_along(to) * reflection_along(glm::normalize(from + to));
}

/// Computes face values for the boundary conditions that write no `value`.
class PatchRules {
public:
    PatchRules(const FoamValues& field, const FoamPatch& patch) : field_(field), patch_(patch) {}

    std::vector<double> zero_gradient() const {
        return for_each_face([&](std::size_t i) { return owner_value(patch_.start + i); });
    }

    std::vector<double> fixed_gradient(const std::vector<double>& gradient) const {
        return for_each_face([&](std::size_t i) {
            FoamItem item = owner_value(patch_.start + i);
            const double distance = distance_at(patch_.start + i);
            for (std::size_t c = 0; c < field_.width; ++c)
                item[c] += distance * gradient[i * field_.width + c];
            return item;
        });
    }

    std::vector<double> symmetry() const {
        return for_each_face([&](std::size_t i) {
            const FoamItem own = owner_value(patch_.start + i);
            return interpolated(
                own, transformed(own, field_.width, reflection_along(normal_at(patch_.start + i))), 0.5);
        });
    }

    /// The cells lie in the plane of two axes, and the patch is turned out of it.
    std::vector<double> wedge() const {
        return for_each_face([&](std::size_t i) {
            const Vec3 normal = normal_at(patch_.start + i);
            const Vec3 axis = glm::normalize(glm::sign(normal) * (glm::max(glm::abs(normal), 0.5) - 0.5));
            return transformed(owner_value(patch_.start + i), field_.width, rotation_between(axis, normal));
        });
    }

    std::vector<double> cyclic() const {
        const auto other = std::ranges::find(field_.mesh.patches, patch_.neighbour, &FoamPatch::name);
        if (other == field_.mesh.patches.end() || other->size != patch_.size) throw FoamUnevaluable{"cyclic"};
        return for_each_face([&](std::size_t i) {
            const std::size_t own = patch_.start + i;
            const std::size_t neighbour_face = other->start + i;
            const Mat3 rotation = rotation_between(-normal_at(neighbour_face), normal_at(own));
            return interpolated(owner_value(own),
                                transformed(owner_value(neighbour_face), field_.width, rotation),
                                distance_at(own) / (distance_at(own) + distance_at(neighbour_face)));
        });
    }

private:
    template <class Rule>
    std::vector<double> for_each_face(const Rule& rule) const {
        std::vector<double> values;
        for (std::size_t i = 0; i < patch_.size; ++i) {
            const FoamItem item = rule(i);
            for (std::size_t c = 0; c < field_.width; ++c) values.push_back(item[c]);
        }
        return values;
    }

    static FoamItem interpolated(FoamItem a, const FoamItem& b, double fraction) {
        for (std::size_t c = 0; c < a.size(); ++c) a[c] += fraction * (b[c] - a[c]);
        return a;
    }

    FoamItem owner_value(std::size_t face) const {
        FoamItem item{};
        std::copy_n(&field_.cells[field_.mesh.owner[face] * field_.width], field_.width, item.begin());
        return item;
    }

    Vec3 normal_at(std::size_t face) const {
        return glm::normalize(field_.mesh.centre_and_area(face).second);
    }

    /// The distance from the owner cell's centre to the face, along the face's normal.
    double distance_at(std::size_t face) const {
        const auto [centre, area] = field_.mesh.centre_and_area(face);
        return glm::dot(glm::normalize(area), centre - field_.mesh.centre_of_cell(field_.mesh.owner[face]));
    }

    const FoamValues& field_;
    const FoamPatch& patch_;
};

}  // namespace

std::vector<double> FoamValues::on(const FoamPatch& patch) const {
    static const FoamDictionary none;
    const FoamDictionary* found = condition_of(patch, boundary);
    const FoamDictionary& condition = found != nullptr ? *found : none;
    const std::string type = found == nullptr && patch.is_constraint() ? patch.type : condition.word("type");
    const PatchRules rules(*this, patch);
    // These conditions ignore any `value`, which hand-written files often have all the same.
    if (patch.type == "empty" || type == "zeroGradient" || type == "kqRWallFunction")
        return rules.zero_gradient();
    if (type == "noSlip") return std::vector<double>(width * patch.size);
    if (type == "slip" || type == "symmetry" || type == "symmetryPlane") return rules.symmetry();
    if (type == "wedge") return rules.wedge();
    if (type == "cyclic") return rules.cyclic();
    if (const FoamEntry* value = condition.find("value")) return foam_values(*value, width, patch.size);
    if (const FoamEntry* gradient = type == "fixedGradient" ? condition.find("gradient") : nullptr)
        return rules.fixed_gradient(foam_values(*gradient, width, patch.size));
    // The entry that gives each condition's value until the solver has first evaluated it.
    static const std::map<std::string, std::string> initial_value_keys{
        {"uniformFixedValue", "uniformValue"},
        {"totalPressure", "p0"},
        {"prghTotalPressure", "p0"},
        {"totalTemperature", "T0"},
        {"inletOutlet", "inletValue"},
        {"outletInlet", "outletValue"},
        {"freestream", "freestreamValue"},
        {"freestreamVelocity", "freestreamValue"},
        {"freestreamPressure", "freestreamValue"}};
    if (const FoamEntry* value =
            initial_value_keys.contains(type) ? condition.find(initial_value_keys.at(type)) : nullptr)
        return foam_values(*value, width, patch.size);
    if (type == "fixedFluxPressure" || type == "advective" || type == "waveTransmissive")
        return rules.zero_gradient();
    if (patch.size == 0) return {};
    throw FoamUnevaluable{type};
}

}  // namespace oscar::formats
