#include "geometry/fields/tensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/math.hpp"
#include "base/text.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

/// A component's index in a symmetric tensor, from the last two letters of its name. 6 if they name no
/// component.
std::size_t index_in_tensor(const std::string& name) {
    constexpr std::array<std::size_t, 9> indices{0, 3, 5, 3, 1, 4, 5, 4, 2};
    const std::string end = lower_case(name.substr(std::max<std::size_t>(name.size(), 2) - 2));
    const auto axis = [](char letter) { return std::string_view("xyz123").find(letter); };
    return end.size() == 2 && axis(end[0]) < 6 && axis(end[1]) < 6
               ? indices.at(axis(end[0]) % 3 * 3 + axis(end[1]) % 3)
               : 6;
}

}  // namespace

Field in_standard_order(Field field, const std::vector<std::string>& names) {
    constexpr std::array<std::size_t, 6> usual{0, 1, 2, 3, 4, 5};
    std::vector<std::size_t> indices(names.size());
    std::ranges::transform(names, indices.begin(), index_in_tensor);
    if (field.width() != 6 || !std::ranges::is_permutation(indices, usual) || std::ranges::is_sorted(indices))
        return field;
    std::vector<std::size_t> order(6);
    for (std::size_t i = 0; i < 6; ++i) order[indices[i]] = i;
    return rearranged(field, order);
}

namespace {

/// Names that differ only in their last letters.
struct NameFamily {
    std::map<std::string, int> members;  ///< The index of each name, by its last letters in lower case.

    bool has(const std::string& letters) const { return members.contains(letters); }
    int source(const std::string& letters, int otherwise) const {
        return has(letters) ? members.at(letters) : otherwise;
    }
};

/// Groups names by their stems, without a trailing `_`.
std::map<std::string, NameFamily> families_among(const std::vector<std::string>& names, std::size_t letters) {
    std::map<std::string, NameFamily> families;
    for (int i = 0; i < std::ssize(names); ++i) {
        if (names[i].size() <= letters) continue;
        std::string stem = names[i].substr(0, names[i].size() - letters);
        const std::string end = lower_case(names[i].substr(stem.size()));
        if (stem.size() > 1 && stem.ends_with('_')) stem.pop_back();
        if (end.find_first_not_of("xyzrt123") == std::string::npos)
            families[stem].members.try_emplace(end, i);
    }
    for (const std::string& name : names) families.erase(name);
    return families;
}

/// `axes` are the letters that stand for x, y and z.
std::optional<CompositeField> tensor_of(const NameFamily& family, std::string_view axes, bool is_plane) {
    const auto pair = [&](int row, int column) { return std::string{axes[row], axes[column]}; };
    const auto has_both = [&](int a, int b) { return family.has(pair(a, b)) && family.has(pair(b, a)); };
    if (!family.has(pair(0, 0)) || !family.has(pair(1, 1)) ||
        (!family.has(pair(0, 1)) && !family.has(pair(1, 0))))
        return std::nullopt;
    const bool is_full = has_both(0, 1) || has_both(1, 2) || has_both(0, 2);
    CompositeField tensor;
    for (const int index : is_full ? std::vector{0, 1, 2, 3, 4, 5, 6, 7, 8} : std::vector{0, 4, 8, 1, 5, 2}) {
        const int row = index / 3;
        const int column = index % 3;
        const int otherwise =
            is_plane && (row == 2) != (column == 2) ? CompositeField::zero : CompositeField::unknown;
        tensor.sources.push_back(family.source(
            pair(row, column), is_full ? otherwise : family.source(pair(column, row), otherwise)));
        if (tensor.sources.back() == CompositeField::unknown) tensor.missing.push_back(pair(row, column));
    }
    return tensor;
}

std::optional<CompositeField> vector_of(const NameFamily& family, std::string_view axes, bool is_plane) {
    CompositeField vector;
    for (const char axis : axes) vector.sources.push_back(family.source({axis}, CompositeField::zero));
    if (vector.sources[0] < 0 || vector.sources[1] < 0) return std::nullopt;
    if (vector.sources[2] < 0 && !is_plane) vector.sources.pop_back();
    return vector;
}

}  // namespace

std::vector<CompositeField> composites_of(const std::vector<std::string>& names, bool is_plane) {
    std::multimap<int, CompositeField> found;
    std::vector<bool> is_gathered(names.size());
    std::vector<bool> is_hidden(names.size());
    std::set<std::string> stems;
    for (const std::size_t letters : {2, 1}) {
        for (const auto& [stem, family] : families_among(names, letters)) {
            // An axisymmetric mesh has r along x, and z along y.
            for (const std::string_view axes : {"xyz", "rzt", "123"}) {
                // `stress_xx` and `stress_xy` are no vector `stress_x`.
                const bool is_a_row = stem.size() > 2 && stem[stem.size() - 2] == '_' &&
                                      lower_case(stem).find_last_of(axes) == stem.size() - 1;
                if ((axes == "rzt" && !is_plane) || (letters == 1 && (axes == "123" || is_a_row))) continue;
                auto whole = (letters == 2 ? tensor_of : vector_of)(family, axes, is_plane);
                if (!whole || is_gathered[whole->sources[0]] || !stems.insert(stem).second) continue;
                whole->name = stem;
                for (const int source : whole->sources) {
                    if (source < 0) continue;
                    is_gathered[source] = true;
                    // A quantity can still name it as a part of the whole.
                    is_hidden[source] = axes == "xyz" && whole->missing.empty() && whole->sources.size() > 2;
                }
                found.emplace(whole->sources[0], *whole);
            }
        }
    }
    for (int i = 0; i < std::ssize(names); ++i) {
        if (!is_hidden[i]) found.emplace(i, CompositeField{names[i], {i}});
    }
    std::vector<CompositeField> composites;
    composites.reserve(found.size());
    for (auto& [index, composite] : found) composites.push_back(std::move(composite));
    return composites;
}

Field with_named_components(Field field, const std::vector<std::string>& names) {
    if (names.empty()) return field;
    // The components' own numbers are put in order, to learn where each goes.
    std::vector<float> numbers(field.width());
    std::iota(numbers.begin(), numbers.end(), 0);
    const SharedArray<float> order =
        in_standard_order(Field::of("", std::vector(numbers), numbers.size()), names).values;
    return std::ranges::equal(order, numbers) ? field : rearranged(field, {order.begin(), order.end()});
}

}  // namespace oscar::geometry
