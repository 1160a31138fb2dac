#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/atom_label_fields.hpp"
#include "formats/particles/cif_block.hpp"
#include "formats/particles/dialects.hpp"

namespace oscar::formats {
namespace {

CifBlock parse(const Extent& extent, std::string_view bytes) {
    CifBlock block(bytes);
    if (block.failure.empty()) return block;
    const auto header_lines = static_cast<std::uint64_t>(
        std::count(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(extent.header_length), '\n'));
    const std::uint64_t line = block.failed_line;
    const auto block_line = static_cast<std::uint64_t>(parse_number(extent.context).value_or(1));
    throw Error("this mmCIF is damaged: " + block.failure)
        .at(Location{.file = extent.path,
                     .line = line <= header_lines ? block_line + line - 1
                                                  : extent.first_line + line - header_lines - 1});
}

/// Parses a number, ignoring an uncertainty such as the `(5)` of `12.34(5)`.
std::optional<double> number_of(const std::string& value) {
    return parse_number(std::string_view(value).substr(0, value.find('(')));
}

std::optional<PeriodicCell> parse_cell(const CifBlock& block) {
    const auto table = block.rows(
        "_cell.", {"length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"});
    if (table.size() != 1) return std::nullopt;
    const auto at = [&](int i) { return number_of(table[0][i]).value_or(0); };
    const auto group = block.rows("_symmetry.", {"space_group_name_H-M"});
    return crystal_cell({at(0), at(1), at(2)}, {at(3), at(4), at(5)}, group.empty() ? "" : group[0][0]);
}

enum Tag : std::uint8_t {
    x,
    y,
    z,
    id,
    symbol,
    auth_name,
    name,
    auth_residue,
    residue,
    auth_number,
    number,
    auth_chain,
    chain,
    insertion,
    alternative,
    occupancy,
    b_factor,
    formal_charge
};

ParticleSet read_mmcif(const Extent& extent, std::string_view bytes,
                       const geometry::WantedFields& /*wanted*/) {
    const CifBlock block = parse(extent, bytes);
    const auto table =
        block.rows("_atom_site.", {"Cartn_x", "Cartn_y", "Cartn_z", "?id", "?type_symbol", "?auth_atom_id",
                                   "?label_atom_id", "?auth_comp_id", "?label_comp_id", "?auth_seq_id",
                                   "?label_seq_id", "?auth_asym_id", "?label_asym_id", "?pdbx_PDB_ins_code",
                                   "?label_alt_id", "?occupancy", "?B_iso_or_equiv", "?pdbx_formal_charge"});
    if (table.empty())
        throw Error("`_atom_site` has no `Cartn_x`, `Cartn_y` and `Cartn_z`").at(extent.location());
    std::vector<Vec3> positions;
    std::vector<std::int64_t> ids;
    AtomLabelFields labels;
    for (const std::vector<std::string>& row : table) {
        const auto text = [&](Tag tag) { return row[tag]; };
        const auto either = [&](Tag authors, Tag labelled) {
            return row[row[authors].empty() ? labelled : authors];
        };
        const auto coordinate = [&](Tag tag) {
            const double value = number_of(row[tag]).value_or(NAN);
            if (std::isfinite(value)) return value;
            throw not_a_number(row[tag]).at(
                Location{.file = extent.path, .line = extent.first_line + positions.size()});
        };
        positions.push_back({coordinate(x), coordinate(y), coordinate(z)});
        const double serial = number_of(text(id)).value_or(0);
        ids.push_back(std::abs(serial) < 1e15 ? std::llround(serial) : 0);
        labels.add({.name = either(auth_name, name),
                    .residue_name = either(auth_residue, residue),
                    .residue_number = number_of(either(auth_number, number)).value_or(0),
                    .insertion = (text(insertion) + " ")[0],
                    .chain = either(auth_chain, chain),
                    .alternative = (text(alternative) + " ")[0],
                    .element = text(symbol),
                    .occupancy = number_of(text(occupancy)).value_or(NAN),
                    .b_factor = number_of(text(b_factor)).value_or(NAN),
                    .charge = number_of(text(formal_charge)).value_or(0)});
    }
    ParticleSet atoms = particles_in_rows(positions, extent);
    // Later models continue the numbering, so only the first model's ids are stable.
    if (!ids.empty() && ids[0] <= std::ssize(ids) &&
        std::adjacent_find(ids.begin(), ids.end(), std::greater_equal<>()) == ids.end())
        atoms.ids = std::move(ids);
    atoms.cell = cell_fitted_to_atoms(parse_cell(block), atoms.bounds());
    AtomLabelFields::add_to(atoms, {&labels, 1});
    return atoms;
}

}  // namespace

const Dialect mmcif{'m', scan_mmcif, read_mmcif};

}  // namespace oscar::formats
