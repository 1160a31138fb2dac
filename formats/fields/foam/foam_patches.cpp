#include "formats/fields/foam/foam_patches.hpp"

#include <regex.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>

#include "stage/data/wide_values.hpp"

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

/// A vector or a tensor after a rotation or a reflection.
FoamItem transformed(FoamItem item, std::size_t width, const Mat3& by) {
    if (width == 1) return item;
    if (width == 3) {
        const Vec3 rotated = by * Vec3(item[0], item[1], item[2]);
        return {rotated.x, rotated.y, rotated.z};
    }
    constexpr std::array<int, 9> symmetric{0, 3, 5, 3, 1, 4, 5, 4, 2};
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

/// The value that each rule gives a face of the boundary, without the reference level.
class PatchRules {
public:
    explicit PatchRules(const FoamInterior& interior)
        : interior_(interior), cells_(interior.cells), width_(interior.cells.width()) {}

    FoamItem zero_gradient(std::size_t face) const {
        FoamItem item{};
        for (std::size_t c = 0; c < width_; ++c)
            item[c] = cells_[interior_.boundary.owners[face] * width_ + c] - interior_.level[c];
        return item;
    }

    FoamItem fixed_gradient(std::size_t face, const double* gradient) const {
        FoamItem item = zero_gradient(face);
        for (std::size_t c = 0; c < width_; ++c) item[c] += distance_at(face) * gradient[c];
        return item;
    }

    FoamItem symmetry(std::size_t face) const {
        const FoamItem own = zero_gradient(face);
        return interpolated(own, transformed(own, width_, reflection_along(normal_at(face))), 0.5);
    }

    /// The cells lie in the plane of two axes, and the patch is turned out of it.
    FoamItem wedge(std::size_t face) const {
        const Vec3 normal = normal_at(face);
        const Vec3 axis = glm::normalize(glm::sign(normal) * (glm::max(glm::abs(normal), 0.5) - 0.5));
        return transformed(zero_gradient(face), width_, rotation_between(axis, normal));
    }

    FoamItem cyclic(std::size_t face, std::size_t opposite) const {
        const Mat3 rotation = rotation_between(-normal_at(opposite), normal_at(face));
        return interpolated(zero_gradient(face), transformed(zero_gradient(opposite), width_, rotation),
                            distance_at(face) / (distance_at(face) + distance_at(opposite)));
    }

private:
    static FoamItem interpolated(FoamItem a, const FoamItem& b, double fraction) {
        for (std::size_t c = 0; c < a.size(); ++c) a[c] += fraction * (b[c] - a[c]);
        return a;
    }

    Vec3 normal_at(std::size_t face) const { return interior_.geometry->normals[face]; }
    double distance_at(std::size_t face) const { return interior_.geometry->distances[face]; }

    const FoamInterior& interior_;
    FieldValues cells_;
    std::size_t width_;
};

FoamCondition cyclic_condition(const FoamPatch& patch, const FoamPiece& piece) {
    const auto other = std::ranges::find(piece.patches, patch.neighbour, &FoamPatch::name);
    if (other == piece.patches.end() || other->size != patch.size || other->is_between_processors())
        return {};
    return {.rule = FoamCondition::Rule::cyclic, .opposite = &*other};
}

/// For a type of condition that heeds its entries.
FoamCondition condition_from_entries(const std::string& type, const FoamDictionary& entries,
                                     std::size_t width, std::size_t count) {
    using enum FoamCondition::Rule;
    if (const FoamEntry* value = entries.find("value")) return {stated, FoamValues(*value, width, count)};
    if (const FoamEntry* gradient = type == "fixedGradient" ? entries.find("gradient") : nullptr)
        return {fixed_gradient, FoamValues(*gradient, width, count)};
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
            initial_value_keys.contains(type) ? entries.find(initial_value_keys.at(type)) : nullptr)
        return {stated, FoamValues(*value, width, count)};
    const bool follows_cells =
        type == "fixedFluxPressure" || type == "advective" || type == "waveTransmissive";
    return {follows_cells || count == 0 ? zero_gradient : unknown};
}

}  // namespace

FoamCondition FoamCondition::of(const FoamPatch& patch, const FoamPiece& piece,
                                const FoamDictionary& boundary, std::size_t width) {
    static const FoamDictionary none;
    const FoamDictionary* found = condition_of(patch, boundary);
    const FoamDictionary& entries = found != nullptr ? *found : none;
    const std::string type = found == nullptr && patch.is_constraint() ? patch.type : entries.word("type");
    // These conditions ignore any `value`, which hand-written files often have all the same.
    if (patch.type == "empty" || type == "zeroGradient" || type == "kqRWallFunction")
        return {Rule::zero_gradient};
    if (type == "noSlip") return {Rule::no_slip};
    // Neither changes a scalar.
    if (type == "slip" || type == "symmetry" || type == "symmetryPlane")
        return {width == 1 ? Rule::zero_gradient : Rule::symmetry};
    if (type == "wedge") return {width == 1 ? Rule::zero_gradient : Rule::wedge};
    if (type == "cyclic") return cyclic_condition(patch, piece);
    try {
        return condition_from_entries(type, entries, width, patch.size);
    } catch (const FoamUnevaluable&) {
        return {};
    }
}

void apply_foam_condition(const FoamCondition& condition, const FoamPatch& patch,
                          const FoamInterior& interior, double* out) {
    using enum FoamCondition::Rule;
    const std::size_t width = interior.cells.width();
    const PatchRules rules(interior);
    const auto fill = [&](const auto& item_at) {
        for_each_item(patch.size, [&](std::size_t i) {
            const FoamItem item = item_at(patch.joined_start + i, i);
            for (std::size_t c = 0; c < width; ++c) out[i * width + c] = item[c] + interior.level[c];
        });
    };
    if (condition.values)
        condition.values->copy_to(out, condition.rule == stated ? interior.level : FoamItem{});
    switch (condition.rule) {
        case unknown: std::fill_n(out, patch.size * width, NAN); return;
        case stated: return;
        case no_slip: return fill([](auto /*face*/, auto /*i*/) { return FoamItem{}; });
        case zero_gradient: return fill([&](auto face, auto /*i*/) { return rules.zero_gradient(face); });
        case fixed_gradient:
            return fill([&](auto face, auto i) { return rules.fixed_gradient(face, out + i * width); });
        case symmetry: return fill([&](auto face, auto /*i*/) { return rules.symmetry(face); });
        case wedge: return fill([&](auto face, auto /*i*/) { return rules.wedge(face); });
        case cyclic:
            return fill(
                [&](auto face, auto i) { return rules.cyclic(face, condition.opposite->joined_start + i); });
    }
}

}  // namespace oscar::formats
