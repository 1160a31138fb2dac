#include "formats/particles/pdb_numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/text.hpp"
#include "formats/text/lines.hpp"

namespace oscar::formats {
namespace {

std::optional<std::int64_t> parse_integer(std::string_view digits, int base) {
    std::int64_t number = 0;
    const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
    return failure == std::errc() && end == digits.data() + digits.size() ? std::optional(number)
                                                                          : std::nullopt;
}

std::int64_t integer_power(std::int64_t base, std::size_t exponent) {
    return exponent == 0 ? 1 : base * integer_power(base, exponent - 1);
}

/// Finds the atoms that CONECT records name.
class ConectReader {
public:
    ConectReader(const ParticleSet& atoms, std::span<const PdbSerial> serials,
                 std::span<const std::string_view> records)
        : atoms_(atoms), walls_(atoms.cell) {
        for (std::uint32_t i = 0; i < serials.size(); ++i) {
            by_text_[lower_case(serials[i].text)].push_back(i);
            if (serials[i].number >= first_wide) by_number_[serials[i].number] = {i};
        }
        for (const std::string_view record : records) {
            records_.push_back(cells_of(record));
            for (const std::string_view cell : records_.back()) has_wide_ = has_wide_ || cell.size() > width;
        }
    }

    std::vector<Bond> read() {
        std::vector<Bond> bonds;
        for (const std::vector<std::string_view>& cells : records_) {
            if (cells.size() < 2) continue;
            const std::span<const std::string_view> others = std::span(cells).subspan(1);
            const std::optional<std::uint32_t> from = first_atom(cells[0], others);
            for (const std::string_view other : others) {
                const std::optional<std::uint32_t> to =
                    from ? nearest_with_serial(other, *from) : std::nullopt;
                if (to && to != from) bonds.push_back({std::min(*from, *to), std::max(*from, *to)});
                if (!to && other != "0") ++unresolved;  // some writers fill unused columns with zeros
            }
        }
        std::ranges::sort(bonds);
        bonds.erase(std::unique(bonds.begin(), bonds.end()), bonds.end());
        return bonds;
    }

    std::size_t unresolved = 0;

private:
    static constexpr std::size_t width = 5;
    static constexpr std::size_t max_cells = 5;
    static constexpr std::int64_t first_wide = 100'000;

    /// Numbers of six digits push the later ones out of their columns.
    bool split_wide(std::string_view rest, std::vector<std::string_view>& cells) const {
        if (rest.empty() || cells.size() == max_cells) return rest.empty();
        for (const std::size_t length : {width, width + 1}) {
            const std::string_view cell = trimmed(rest.substr(0, length));
            if (rest.size() < length || is_blank(rest[length - 1]) ||
                (length > width && cell.size() < length) || atoms_with_serial(cell).empty())
                continue;
            cells.push_back(cell);
            if (split_wide(rest.substr(length), cells)) return true;
            cells.pop_back();
        }
        return false;
    }

    std::vector<std::string_view> cells_of(std::string_view record) const {
        // Old files have their name and the number of the line after column 70.
        const std::string_view all = record.substr(0, std::min<std::size_t>(record.size(), 70));
        const std::string_view rest = all.substr(6, all.find_last_not_of(" \t\r") - 5);
        std::vector<std::string_view> cells;
        if (!by_number_.empty() && split_wide(rest, cells)) return cells;
        for (std::size_t begin = 0; begin < max_cells * width; begin += width) {
            const std::string_view cell = fixed_field(rest, begin, width);
            if (std::ranges::any_of(cell, is_blank) || (!cell.empty() && begin + width > rest.size()))
                return split_words(rest);
            if (!cell.empty()) cells.push_back(cell);
        }
        return cells;
    }

    /// Several atoms have the same serial where a count has started again, or has gone on in hexadecimal.
    std::span<const std::uint32_t> atoms_with_serial(std::string_view cell) const {
        constexpr std::size_t max_candidates = 100;
        const auto written = by_text_.find(lower_case(cell));
        if (written == by_text_.end()) {
            const auto by_value = by_number_.find(parse_integer(cell, 10).value_or(0));
            return by_value != by_number_.end() ? by_value->second : std::span<const std::uint32_t>();
        }
        // Records that give later serials in full mean the first atoms by the short ones.
        const std::span<const std::uint32_t> candidates = written->second;
        return candidates.first(cell.starts_with('*') || candidates.size() > max_candidates
                                    ? 0
                                    : (has_wide_ ? 1 : candidates.size()));
    }

    double distance_between(std::uint32_t a, std::uint32_t b) const {
        return glm::length(walls_.minimum_image(atoms_.position(a) - atoms_.position(b)));
    }

    std::optional<std::uint32_t> nearest_with_serial(std::string_view cell, std::uint32_t from) const {
        const std::span<const std::uint32_t> candidates = atoms_with_serial(cell);
        if (candidates.empty()) return std::nullopt;
        return std::ranges::min(candidates, {},
                                [&](std::uint32_t atom) { return distance_between(atom, from); });
    }

    /// Records come in the order of their first atoms, and bonded atoms are near each other.
    std::optional<std::uint32_t> first_atom(std::string_view cell, std::span<const std::string_view> others) {
        const std::span<const std::uint32_t> candidates = atoms_with_serial(cell);
        if (candidates.empty()) return std::nullopt;
        const auto rank = [&](std::uint32_t atom) {
            double longest = 2.5;  // in angstroms; shorter bonds are all equally likely
            for (const std::string_view other : others)
                longest = std::max(longest,
                                   distance_between(atom, nearest_with_serial(other, atom).value_or(atom)));
            return std::pair(longest, atom < last_from_);
        };
        last_from_ = std::ranges::min(candidates, {}, rank);
        return last_from_;
    }

    const ParticleSet& atoms_;
    PeriodicBoundaries walls_;
    std::unordered_map<std::string, std::vector<std::uint32_t>> by_text_;
    std::unordered_map<std::int64_t, std::array<std::uint32_t, 1>> by_number_;  ///< Serials over five digits.
    std::vector<std::vector<std::string_view>> records_;
    bool has_wide_ = false;
    std::uint32_t last_from_ = 0;
};

}  // namespace

OverflowingCounter::OverflowingCounter(std::size_t width, int max_step)
    : width_(width), max_step_(max_step), limit_(integer_power(10, width)) {}

std::optional<std::int64_t> OverflowingCounter::next(std::string_view cell, bool advances) {
    const std::optional<std::int64_t> number =
        cell.starts_with('*') ? last_ + (advances ? 1 : 0) : decode(cell);
    last_ = number.value_or(last_);
    return number;
}

std::optional<std::int64_t> OverflowingCounter::decode(std::string_view cell) {
    const std::optional<std::int64_t> decimal = parse_integer(cell, 10);
    if (cell.size() == width_) {
        // A hexadecimal number may have no letter, so the one before it must tell.
        const std::int64_t hexadecimal = parse_integer(cell, 16).value_or(0);
        if (hexadecimal >= limit_ && (style_ == Style::hexadecimal || (!decimal && is_digit(cell[0])) ||
                                      (hexadecimal < limit_ + max_step_ && follows(hexadecimal)))) {
            style_ = Style::hexadecimal;
            return hexadecimal;
        }
        if (!decimal) return decode_hybrid(cell);
    }
    if (!decimal) return std::nullopt;
    style_ = Style::decimal;
    if (*decimal + wrap_count_ * limit_ < last_)
        wrap_count_ = *decimal >= 0 && follows(*decimal + (wrap_count_ + 1) * limit_) ? wrap_count_ + 1 : 0;
    return *decimal + wrap_count_ * limit_;
}

/// Both hybrid styles start at A0000. OpenMM's is hexadecimal, which shows when A0010 follows A000F.
std::optional<std::int64_t> OverflowingCounter::decode_hybrid(std::string_view cell) {
    const auto in_base = [&](int base) -> std::optional<std::int64_t> {
        const std::optional<std::int64_t> number = parse_integer(cell, base);
        return number ? std::optional(*number - 10 * integer_power(base, width_ - 1) + limit_) : std::nullopt;
    };
    const std::optional<std::int64_t> in_16 = in_base(16);
    const std::optional<std::int64_t> in_36 = in_base(36);
    if (!in_36 || cell[0] < 'A') return std::nullopt;
    const bool is_16 = in_16 && (style_ == Style::hybrid_16 || (in_16 != in_36 && follows(*in_16)));
    style_ = is_16 ? Style::hybrid_16 : Style::hybrid_36;
    // Lower-case letters follow the capitals.
    return is_16 ? *in_16 : *in_36 + (cell[0] >= 'a' ? 26 * integer_power(36, width_ - 1) : 0);
}

void add_conect_bonds(ParticleSet& atoms, std::span<const PdbSerial> serials,
                      std::span<const std::string_view> records) {
    if (records.empty()) return;
    ConectReader reader(atoms, serials, records);
    if (std::vector<Bond> bonds = reader.read(); !bonds.empty()) atoms.bonds = std::move(bonds);
    if (reader.unresolved > 0)
        atoms.left_out =
            fmt::format("no atom has the serials of {} in the CONECT records, so those are left out",
                        counted(reader.unresolved, "bond"));
}

}  // namespace oscar::formats
