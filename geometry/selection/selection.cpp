#include "geometry/selection/selection.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/key_groups.hpp"
#include "geometry/chemistry/residues.hpp"
#include "geometry/recipes/shown_field.hpp"
#include "geometry/selection/vicinity.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::geometry {
namespace {

using Kind = Selection::Kind;
using Mask = std::vector<char>;

std::vector<std::uint32_t> indices_of(const Mask& mask) {
    return indices_passing(mask.size(), [&](std::size_t i) { return mask[i] != 0; });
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
            case Kind::within: return vicinity_of(atoms_, indices_of(choose(wanted.parts[0])), wanted.number);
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
        for_each_item(count_, [&](std::size_t i) { mask[i] = predicate(i) ? 1 : 0; });
        return mask;
    }

    Mask combine(const Selection& wanted) const {
        Mask mask = choose(wanted.parts[0]);
        for (std::size_t part = 1; part < wanted.parts.size(); ++part) {
            const Mask other = choose(wanted.parts[part]);
            for_each_item(count_, [&](std::size_t i) {
                mask[i] = wanted.kind == Kind::conjunction ? std::min(mask[i], other[i])
                                                           : std::max(mask[i], other[i]);
            });
        }
        return mask;
    }

    /// A function that gives each particle's number of that name.
    std::function<double(std::size_t)> numbers(const std::string& name) const {
        if (!is_intrinsic_field(name)) {
            const Field field = scalars_of(field_in(atoms_, name));
            return [field, values = FieldValues(field)](std::size_t i) { return values[i]; };
        }
        if (name == "id") return [this](std::size_t i) { return static_cast<double>(atoms_.ids[i]); };
        if (name == "index") return [](std::size_t i) { return static_cast<double>(i); };
        return [this, axis = name[0] - 'x'](std::size_t i) { return atoms_.position(i)[axis]; };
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
        return where([&, number_of = numbers(wanted.field)](std::size_t i) {
            const double value = number_of(i);
            return (wants_less ? value < limit : value > limit) || (allows_equal && value == limit);
        });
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
                [&, number_of = numbers(wanted.field)](std::size_t i) { return is_in_range(number_of(i)); });
        }
        // Large structures have chains a and A.
        const int flags = FNM_NOESCAPE | (wanted.field == "chain" ? 0 : FNM_CASEFOLD);
        std::vector<bool> fits;
        for (const std::string& kind : field->info.categories) {
            const auto is_named = [&](const std::string& word) {
                return word == kind || fnmatch(word.c_str(), kind.c_str(), flags) == 0;
            };
            fits.push_back(std::ranges::any_of(wanted.words, is_named) ||
                           is_in_range(parse_number(kind).value_or(NAN)));
        }
        return where(
            [&](std::size_t i) { return std::as_const(fits)[static_cast<std::size_t>(field->values[i])]; });
    }

    Mask residues_where(const auto& predicate) const {
        Mask mask(count_);
        const std::vector<Residue> residues = residues_of(atoms_);
        for_each_item(residues.size(), [&](std::size_t r) {
            if (predicate(residues[r]))
                residues[r].for_each_atom([&](std::uint32_t atom) { mask[atom] = 1; });
        });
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
        const std::function<double(std::size_t)> value_of =
            has_kinds ? [field](std::size_t i) { return double{field->values[i]}; } : numbers(name);
        std::set<double> seen;
        for (const std::uint32_t index : indices_of(group)) {
            if (!std::isnan(value_of(index))) seen.insert(value_of(index));
        }
        return where([&](std::size_t i) { return !std::isnan(value_of(i)) && seen.contains(value_of(i)); });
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
