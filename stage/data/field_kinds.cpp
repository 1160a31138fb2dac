#include "stage/data/field_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::inline stage {
namespace {

// Each list of words has a space at both ends.
constexpr std::string_view category_words =
    " attribute block body category celldist celllevel class cluster cna domain entity flag gear geometrical "
    "grain "
    "group kind label marker mask mat material mode object part partition phase physical proc ptm rank "
    "region "
    "selection species state status structure subdomain type zone ";
constexpr std::string_view identifier_words =
    " cellid gid id identifier idx image index ix iy iz mol molecule nodeid pid pointid procp resid serial "
    "tag ";
constexpr std::string_view direction_words = " axis direction director normal orientation quat quaternion ";
constexpr std::string_view color_words = " color colour rgb rgba ";
constexpr std::string_view quantity_words =
    " acceleration age alpha amplitude angle angmom charge concentration density depth diameter dipole disp "
    "displacement distance elevation energy factor flux force fraction heat height intensity ke length mass "
    "mu "
    "occupancy omega pe pos position potential press pressure radius rho scalar size speed strain stress "
    "temp "
    "temperature time torque tq value vector vel velocity volume weight xs xsu xu ys ysu yu zs zsu zu ";

/// The words of a name, in lower case and without numbers: `c_cna`, `RegionId` and `force[1]` have two, two
/// and one.
class NameWords {
public:
    explicit NameWords(const std::string& name) {
        bool is_in_word = false;
        for (std::size_t i = 0; i < name.size(); ++i) {
            const auto letter = static_cast<unsigned char>(name[i]);
            const bool is_hump = i > 0 && std::isupper(letter) != 0 &&
                                 std::islower(static_cast<unsigned char>(name[i - 1])) != 0;
            const bool was_in_word = std::exchange(is_in_word, std::isalpha(letter) != 0);
            if (is_in_word && (!was_in_word || is_hump)) words_.emplace_back();
            if (is_in_word) words_.back() += static_cast<char>(std::tolower(letter));
        }
        is_symbol_ = words_.size() == 1 && name.size() == 1;
    }

    bool has(std::string_view list) const {
        return std::ranges::any_of(words_, [&](const std::string& word) { return is_in(list, word); });
    }
    bool ends_with(std::string_view list) const { return !words_.empty() && is_in(list, words_.back()); }
    bool has_only(std::string_view list) const {
        return std::ranges::all_of(words_, [&](const std::string& word) { return is_in(list, word); });
    }
    /// Such as `T`, `temp`, `grain_size` and `vx`.
    bool tells_of_quantity() const {
        const std::string last = words_.empty() ? "" : words_.back();
        const bool is_component =
            !last.empty() && last.back() >= 'x' &&
            (last.size() <= 2 || is_in(quantity_words, last.substr(0, last.size() - 1)));
        return is_symbol_ || (is_component && words_.size() == 1) || has(quantity_words);
    }

private:
    /// A plural counts too.
    static bool is_in(std::string_view list, const std::string& word) {
        const auto is_listed = [&](const std::string& one) {
            return list.find(' ' + one + ' ') != std::string_view::npos;
        };
        return is_listed(word) || (word.ends_with('s') && is_listed(word.substr(0, word.size() - 1)));
    }

    std::vector<std::string> words_;
    bool is_symbol_ = false;
};

bool holds_whole_numbers(const Field& field) {
    return with_values(field, [](const auto& values) {
        return std::ranges::none_of(values, [](auto value) { return value > std::floor(value); });
    });
}

bool holds_unit_vectors(const Field& field) {
    constexpr float tolerance = 2e-3F;
    for (std::size_t i = 0; i < field.item_count(); ++i) {
        const float length = field.scalar_at(i);
        if (length > 0 && std::abs(length - 1) > tolerance) return false;
    }
    return field.info.range.high > 0;
}

FieldKind kind_of_vectors(const Field& field) {
    const NameWords name(field.info.name);
    const std::size_t width = field.width();
    if ((width == 3 || width == 4) && (field.info.kind == FieldKind::color || name.ends_with(color_words)))
        return FieldKind::color;
    if (name.ends_with(identifier_words) && holds_whole_numbers(field)) return FieldKind::identifier;
    const bool may_point = width <= 4 && (name.has(direction_words) || !name.tells_of_quantity());
    return may_point && holds_unit_vectors(field) ? FieldKind::direction : FieldKind::continuous;
}

/// `is_sampled` says that the values are samples of something that spreads between them.
void tell_kind_of_numbers(Field& field, bool is_sampled) {
    constexpr std::size_t max_named_levels = 40;
    constexpr std::size_t max_levels = 16;
    const NameWords name(field.info.name);
    const bool is_category = is_category_name(field.info.name);
    const bool is_stored_whole = field.info.kind == FieldKind::identifier;
    // A refractive index may happen to be 1 and 2.
    const bool is_ratio =
        name.ends_with(" index ") && !is_stored_whole && !is_particle_id_name(field.info.name);
    const bool is_identifier = name.ends_with(identifier_words) && !is_category && !is_ratio;
    const bool may_count = is_stored_whole && !name.tells_of_quantity();
    field.info.kind = FieldKind::continuous;
    if (!(is_category || is_identifier || may_count) || !holds_whole_numbers(field)) return;
    std::optional<std::vector<float>> levels;
    if (!is_identifier && wide_values(field) == nullptr)
        levels = distinct_values(field, is_category ? max_named_levels : max_levels);
    if (levels) {
        field.info.kind = FieldKind::category;
        field.info.levels = std::move(*levels);
    } else if (is_category || is_identifier || !is_sampled) {
        // A scan's many grey levels are measurements, though it stores them as integers.
        field.info.kind = FieldKind::identifier;
    }
}

}  // namespace

void tell_field_kinds(Geometry& step) {
    const auto* mesh = step.get_if<CellMesh>();
    for (Field& field : step.common().fields) {
        if (!field.info.categories.empty()) {
            field.info.kind = FieldKind::category;
        } else if (field.width() > 1) {
            field.info.kind = kind_of_vectors(field);
        } else {
            const bool joins_points = mesh != nullptr && mesh->cells->dimensions > 1 && !field.info.on_cells;
            tell_kind_of_numbers(field, joins_points || (mesh != nullptr && mesh->cells->is_grid()));
        }
    }
}

bool is_discrete_column(const std::string& name, std::span<const double> numbers) {
    constexpr std::size_t min_rows_per_level = 4;
    Field column = maybe_whole(field_from(name, std::vector(numbers.begin(), numbers.end())));
    tell_kind_of_numbers(column, true);
    // A short table that somebody has typed has whole numbers anyway.
    return column.info.is_discrete() &&
           (is_category_name(name) || numbers.size() >= min_rows_per_level * column.info.levels.size());
}

void set_kind(Field& field, FieldKind kind) {
    constexpr std::size_t max_levels = 1000;
    if (!field.info.categories.empty()) return;
    field.info.kind = kind;
    field.info.levels.clear();
    if (kind != FieldKind::category) return;
    std::optional<std::vector<float>> levels = distinct_values(field, max_levels);
    if (!levels)
        throw Error(fmt::format("`{}` has over {} different values, which is too many for categories",
                                field.info.name, max_levels))
            .hint("an \"identifier\" does not blend either");
    field.info.levels = std::move(*levels);
}

std::optional<std::vector<float>> distinct_values(const Field& field, std::size_t limit) {
    std::vector<float> found;
    float last = NAN;
    for (const float value : field.values) {
        if (std::exchange(last, value) == value || std::isnan(value)) continue;
        const auto place = std::ranges::lower_bound(found, value);
        if (place == found.end() || *place != value) found.insert(place, value);
        if (found.size() > limit) return std::nullopt;
    }
    return found;
}

bool is_category_name(const std::string& name) {
    // The last word says what it is: a `pressure_zone` is a zone, and a `zone_pressure` a pressure.
    const NameWords words(name);
    return words.ends_with(category_words) || (words.has(category_words) && !words.tells_of_quantity());
}

bool is_particle_id_name(const std::string& name) {
    const NameWords words(name);
    return words.ends_with(" gid id identifier idp index particleid pid pointid tag ") &&
           words.has_only(
               " atom gid global id identifier idp index node orig original particle particleid pedigree pid "
               "point pointid tag uid unique vtk ");
}

}  // namespace oscar::inline stage
