#include "geometry/selection/selection.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/residues.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/selection/vicinity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using Kind = Selection::Kind;
using Mask = std::vector<char>;

std::vector<std::uint32_t> indices_of(const Mask& mask) {
    std::vector<std::uint32_t> indices;
    for (std::uint32_t i = 0; i < mask.size(); ++i) {
        if (mask[i] != 0) indices.push_back(i);
    }
    return indices;
}

class SelectionEvaluator {
public:
    explicit SelectionEvaluator(const ParticleSet& atoms) : atoms_(atoms), count_(atoms.points.size()) {}

    Mask choose(const Selection& wanted) const {
        if (const Field* result = wanted.formula.empty() ? nullptr : atoms_.find_field(wanted.formula))
            return where([values = FieldValues(*result)](std::size_t i) { return std::abs(values[i]) > 0; });
        switch (wanted.kind) {
            case Kind::formula: throw Error(fmt::format("this step has no field `{}`", wanted.formula));
            case Kind::disjunction:
            case Kind::conjunction: return combine(wanted);
            case Kind::negation:
                return where([inner = choose(wanted.parts[0])](std::size_t i) { return inner[i] == 0; });
            case Kind::within: return within(wanted.number, choose(wanted.parts[0]));
            case Kind::same: return same(wanted.field, choose(wanted.parts[0]));
            case Kind::keyword: return keyword(wanted.field);
            case Kind::compare: return compare(wanted);
            case Kind::match: break;
        }
        return match(wanted);
    }

private:
    Mask where(const auto& predicate) const {
        Mask mask(count_);
        for (std::size_t i = 0; i < count_; ++i) mask[i] = predicate(i) ? 1 : 0;
        return mask;
    }

    Mask combine(const Selection& wanted) const {
        Mask mask = choose(wanted.parts[0]);
        for (std::size_t part = 1; part < wanted.parts.size(); ++part) {
            const Mask other = choose(wanted.parts[part]);
            for (std::size_t i = 0; i < count_; ++i)
                mask[i] = wanted.kind == Kind::conjunction ? std::min(mask[i], other[i])
                                                           : std::max(mask[i], other[i]);
        }
        return mask;
    }

    std::vector<double> numbers(const std::string& name) const {
        std::vector<double> found(count_);
        if (!is_intrinsic_field(name)) {
            return doubles_of(scalars_of(field_in(atoms_, name)));
        }
        for (std::size_t i = 0; i < count_; ++i)
            found[i] = name.size() == 1
                           ? atoms_.position(i)[name[0] - 'x']
                           : static_cast<double>(name == "id" ? atoms_.ids[i] : static_cast<std::int64_t>(i));
        return found;
    }

    /// Rounds a number as the named field's values are rounded, so that 0.1 is equal to 0.1.
    double rounded_like_field(const std::string& name, double number) const {
        if (name == "id" || name == "index" || !(std::abs(number) < 1e30)) return number;
        if (!is_intrinsic_field(name) && wide_values(field_in(atoms_, name)) != nullptr) return number;
        const double origin = is_intrinsic_field(name) ? atoms_.origin[name[0] - 'x'] : 0;
        return origin + static_cast<float>(number - origin);
    }

    Mask compare(const Selection& wanted) const {
        const double limit = rounded_like_field(wanted.field, wanted.number);
        const bool wants_less = wanted.sign[0] == '<';
        const bool allows_equal = wanted.sign.size() > 1;
        const std::vector<double> values = numbers(wanted.field);
        Mask mask(count_);
        std::ranges::transform(values, mask.begin(), [&](double value) {
            return (wants_less ? value < limit : value > limit) || (allows_equal && value == limit);
        });
        return mask;
    }

    /// Sorts and merges the ranges, so that a long list of ids can be searched by bisection.
    std::vector<Range> merged_ranges(const Selection& wanted) const {
        std::vector<Range> given;
        for (const Range& range : wanted.ranges) {
            if (range.low <= range.high)
                given.push_back({rounded_like_field(wanted.field, range.low),
                                 rounded_like_field(wanted.field, range.high)});
        }
        std::ranges::sort(given, {}, &Range::low);
        std::vector<Range> merged;
        for (const Range& range : given) {
            if (merged.empty() || range.low > merged.back().high) merged.push_back(range);
            merged.back().high = std::max(merged.back().high, range.high);
        }
        return merged;
    }

    Mask match(const Selection& wanted) const {
        const std::vector<Range> ranges = merged_ranges(wanted);
        const auto is_in_range = [&](double value) {
            const auto found = std::ranges::lower_bound(ranges, value, {}, &Range::high);
            return found != ranges.end() && value >= found->low;
        };
        const Field* field = is_intrinsic_field(wanted.field) ? nullptr : atoms_.find_field(wanted.field);
        if (field == nullptr || field->info.categories.empty()) {
            if (wanted.ranges.size() < wanted.words.size())
                throw Error(fmt::format("`{}` is a number, so it cannot be \"{}\"", wanted.field,
                                        joined(wanted.words, " ")));
            return where(
                [&, values = numbers(wanted.field)](std::size_t i) { return is_in_range(values[i]); });
        }
        // Large structures have chains a and A.
        const int flags = FNM_NOESCAPE | (wanted.field == "chain" ? 0 : FNM_CASEFOLD);
        const std::vector<float> fits = field->map_categories([&](const std::string& kind) {
            const auto is_named = [&](const std::string& word) {
                return word == kind || fnmatch(word.c_str(), kind.c_str(), flags) == 0;
            };
            return std::any_of(wanted.words.begin(), wanted.words.end(), is_named) ||
                           is_in_range(parse_number(kind).value_or(NAN))
                       ? 1.0F
                       : 0.0F;
        });
        return where([&](std::size_t i) { return fits[i] > 0; });
    }

    Mask within(double distance, const Mask& group) const {
        const Vicinity vicinity(atoms_, indices_of(group), distance);
        return where([&](std::size_t i) { return group[i] != 0 || vicinity.contains(atoms_.position(i)); });
    }

    Mask residues_where(const auto& predicate) const {
        Mask mask(count_);
        for (const Residue& residue : residues_of(atoms_)) {
            if (predicate(residue)) residue.for_each_atom([&](std::uint32_t atom) { mask[atom] = 1; });
        }
        return mask;
    }

    Mask same(const std::string& name, const Mask& group) const {
        if (name == "residue") {
            return residues_where([&](const Residue& one) {
                return std::count(group.begin() + one.begin, group.begin() + one.end, 1) > 0 ||
                       std::ranges::any_of(one.extra_atoms,
                                           [&](std::uint32_t atom) { return group[atom] != 0; });
            });
        }
        const Field* field = atoms_.find_field(name);
        const bool has_kinds = field != nullptr && !field->info.categories.empty();
        const std::vector<double> values =
            has_kinds ? std::vector<double>(field->values.begin(), field->values.end()) : numbers(name);
        std::set<double> seen;
        for (const std::uint32_t index : indices_of(group)) {
            if (!std::isnan(values[index])) seen.insert(values[index]);
        }
        return where([&](std::size_t i) { return !std::isnan(values[i]) && seen.contains(values[i]); });
    }

    Mask keyword(const std::string& word) const {
        if (word == "all" || word == "none") return where([&](std::size_t) { return word == "all"; });
        const auto meaning = [&](const char* text) { return choose(Selection::parse(text)); };
        if (word == "hydrogen") return meaning("element H");
        if (word == "helix" || word == "sheet" || word == "coil")
            return meaning(("structure " + word).c_str());
        if (word == "backbone")
            return meaning(
                "protein and name N CA C O OXT BB or nucleic and name P OP? O?P [OC][35]['*] C4['*]");
        if (word == "sidechain")
            return meaning("protein and not name N CA C O OXT BB H HN HA HA? H1 H2 H3 HT? OT? OC?");
        const std::array<std::string_view, 6> kinds{"ligand", "protein", "nucleic", "water", "ion", "lipid"};
        return residues_where(
            [&](const Residue& residue) { return kinds[static_cast<std::size_t>(residue.kind)] == word; });
    }

    const ParticleSet& atoms_;
    std::size_t count_;
};

}  // namespace

std::vector<std::uint32_t> Selection::indices_in(const ParticleSet& atoms) const {
    return atoms.points.empty() ? std::vector<std::uint32_t>()
                                : indices_of(SelectionEvaluator(atoms).choose(*this));
}

}  // namespace oscar::geometry
