#include "liaisons/fields/tensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "base/error.hpp"
#include "base/math.hpp"
#include "base/text.hpp"

namespace oscar {
namespace {

/// Of four components xx yy zz xy, of six xx yy zz xy yz xz, and of nine the rows.
double entry_of(const double* item, std::size_t width, std::size_t row, std::size_t column) {
    if (width == 9) return item[3 * row + column];
    const std::size_t place = row == column ? row : (row + column == 1 ? 3 : (row + column == 3 ? 4 : 5));
    return place < width ? item[place] : 0;
}

/// The symmetric part of a tensor, as its mean and the rest.
struct Stress {
    Stress(const double* item, std::size_t width) {
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j)
                deviator[i][j] = (entry_of(item, width, i, j) + entry_of(item, width, j, i)) / 2;
        }
        mean = (deviator[0][0] + deviator[1][1] + deviator[2][2]) / 3;
        deviator -= Mat3(mean);
        mises = std::sqrt(1.5 * (glm::dot(deviator[0], deviator[0]) + glm::dot(deviator[1], deviator[1]) +
                                 glm::dot(deviator[2], deviator[2])));
    }

    /// The greatest has the rank 0. It is found from the Lode angle.
    double principal(int rank) const {
        if (!(mises > 0)) return mean + mises;
        const double lode = std::acos(std::clamp(13.5 * glm::determinant(deviator / mises), -1.0, 1.0)) / 3;
        return mean + 2.0 / 3 * mises * std::cos(lode - 2 * std::numbers::pi / 3 * rank);
    }

    Mat3 deviator{0};
    double mean;
    double mises;
};

const std::map<std::string, double (*)(const Stress&)>& invariants() {
    static const std::map<std::string, double (*)(const Stress&)> all{
        {"mises", [](const Stress& s) { return s.mises; }},
        {"max_principal", [](const Stress& s) { return s.principal(0); }},
        {"mid_principal", [](const Stress& s) { return s.principal(1); }},
        {"min_principal", [](const Stress& s) { return s.principal(2); }},
        {"tresca", [](const Stress& s) { return s.principal(0) - s.principal(2); }},
        {"trace", [](const Stress& s) { return 3 * s.mean; }}};
    return all;
}

}  // namespace

Measure measure_named(const std::string& name, std::size_t width) {
    std::string word = lower_case(name);
    if (word == "von_mises" || word == "vonmises") word = word.substr(word.size() - 5);
    if (word == "magnitude" || word == "mag") {
        return [width](const double* item) {
            double sum = 0;
            for (std::size_t c = 0; c < width; ++c) sum += item[c] * item[c];
            return std::sqrt(sum);
        };
    }
    const auto axis_at = [&](std::size_t from_end) {
        return word.size() >= from_end ? std::string_view("xyz").find(word[word.size() - from_end])
                                       : std::string_view::npos;
    };
    const bool is_vector = width == 2 || width == 3;
    const bool is_tensor = width == 4 || width == 6 || width == 9;
    if (is_vector && word.size() == 1 && axis_at(1) < width)
        return [axis = axis_at(1)](const double* item) { return item[axis]; };
    // Solvers put a letter in front, as in SXX.
    if (is_tensor && word.size() <= 4 && axis_at(2) < 3 && axis_at(1) < 3)
        return [width, row = axis_at(2), column = axis_at(1)](const double* item) {
            return entry_of(item, width, row, column);
        };
    if (const auto found = invariants().find(word); is_tensor && found != invariants().end())
        return [width, of = found->second](const double* item) { return of(Stress(item, width)); };

    std::vector<std::string> parts{"magnitude"};
    if (is_vector) parts.insert(parts.end(), {"x", "y", "z"});
    if (width == 2) parts.pop_back();
    if (is_tensor)
        parts.insert(parts.end(), {"xx", "yy", "zz", "xy", "yz", "xz", "mises", "max_principal",
                                   "mid_principal", "min_principal", "tresca", "trace"});
    throw Error(fmt::format("a field of {} has no part `{}`", counted(width, "component"), name))
        .hint("its parts are " + joined(parts) + ", and [0] and so on");
}

namespace {

/// Among the six, by a name's last two letters. 6 if they are no such pair.
std::size_t place_in_tensor(const std::string& name) {
    constexpr std::array<std::size_t, 9> places{0, 3, 5, 3, 1, 4, 5, 4, 2};
    const std::string end = lower_case(name.substr(std::max<std::size_t>(name.size(), 2) - 2));
    const auto axis = [](char letter) { return std::string_view("xyz123").find(letter); };
    return end.size() == 2 && axis(end[0]) < 6 && axis(end[1]) < 6
               ? places.at(axis(end[0]) % 3 * 3 + axis(end[1]) % 3)
               : 6;
}

}  // namespace

Field in_usual_order(Field field, const std::vector<std::string>& names) {
    constexpr std::array<std::size_t, 6> usual{0, 1, 2, 3, 4, 5};
    std::vector<std::size_t> places(names.size());
    std::ranges::transform(names, places.begin(), place_in_tensor);
    if (field.width() != 6 || !std::ranges::is_permutation(places, usual) || std::ranges::is_sorted(places))
        return field;
    std::vector<float> values(field.values->size());
    for (std::size_t i = 0; i < values.size(); ++i) values[i - i % 6 + places[i % 6]] = (*field.values)[i];
    return Field::of(field.info.name, std::move(values), 6, field.info.on_cells);
}

void gather_tensors(std::vector<Field>& fields) {
    std::map<std::pair<std::string, bool>, std::array<Shared<float>, 6>> found;
    for (const Field& field : fields) {
        const std::string& name = field.info.name;
        if (field.width() != 1 || name.size() < 3 || is_digit(name.back()) || place_in_tensor(name) == 6)
            continue;
        found[{name.substr(0, name.size() - (name[name.size() - 3] == '_' ? 3 : 2)), field.info.on_cells}]
             [place_in_tensor(name)] = field.values;
    }
    for (const auto& [whose, parts] : found) {
        // In a plane, the others may be left out.
        if (!parts[0] || !parts[1] || !parts[3] ||
            std::ranges::count(fields, whose.first, [](const Field& field) { return field.info.name; }) > 0)
            continue;
        std::vector<float> values(6 * parts[0]->size());
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = parts[i % 6] ? (*parts[i % 6])[i / 6] : 0;
        fields.push_back(Field::of(whose.first, std::move(values), 6, whose.second));
    }
}

}  // namespace oscar
