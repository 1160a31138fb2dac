#include <algorithm>
#include <cmath>
#include <gemmi/cif.hpp>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/particles/formats/dialects.hpp"
#include "liaisons/particles/formats/residue_rows.hpp"

namespace oscar {
namespace {

namespace cif = gemmi::cif;

cif::Document parse(const Extent& extent, const std::string& bytes) {
    try {
        return cif::read_string(decode_text(bytes));
    } catch (const tao::pegtl::parse_error& failure) {
        const auto above = static_cast<std::uint64_t>(std::count(
            bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(extent.header_length), '\n'));
        const std::uint64_t line = failure.positions().at(0).line;
        throw Error("this mmCIF is damaged: " + std::string(failure.message()))
            .at(Location{.file = extent.path,
                         .line = line <= above ? line : extent.first_line + line - above - 1});
    } catch (const std::runtime_error& failure) {
        throw Error(std::string("this mmCIF is damaged: ") + failure.what()).at(extent.location());
    }
}

/// Without any uncertainty, as in `12.34(5)`.
std::optional<double> number_of(const std::string& value) {
    return parse_number(std::string_view(value).substr(0, value.find('(')));
}

std::optional<PeriodicCell> cell_in(cif::Block& block) {
    cif::Table table = block.find(
        "_cell.", {"length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma"});
    if (table.length() != 1) return std::nullopt;
    const auto at = [&](int i) { return number_of(table[0][i]).value_or(0); };
    auto cell = at(0) == 1 && at(1) == 1
                    ? std::nullopt
                    : PeriodicCell::of_lengths({at(0), at(1), at(2)}, {at(3), at(4), at(5)});
    const std::string* group = block.find_value("_symmetry.space_group_name_H-M");
    if (cell && group != nullptr && cif::as_string(*group) != "P 1") cell->wraps = {};
    return cell;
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
    b_factor
};

Geometry read(const Extent& extent, const std::string& bytes, const WantedFields& /*wanted*/) {
    cif::Document document = parse(extent, bytes);
    if (document.blocks.empty()) throw Error("this mmCIF has no `data_` line").in_file(extent.path);
    cif::Block& block = document.blocks.back();
    cif::Table table =
        block.find("_atom_site.", {"Cartn_x", "Cartn_y", "Cartn_z", "?id", "?type_symbol", "?auth_atom_id",
                                   "?label_atom_id", "?auth_comp_id", "?label_comp_id", "?auth_seq_id",
                                   "?label_seq_id", "?auth_asym_id", "?label_asym_id", "?pdbx_PDB_ins_code",
                                   "?label_alt_id", "?occupancy", "?B_iso_or_equiv"});
    if (!table.ok())
        throw Error("`_atom_site` has no `Cartn_x`, `Cartn_y` and `Cartn_z`").at(extent.location());
    std::vector<Vec3> positions;
    std::vector<std::int64_t> ids;
    std::vector<float> occupancies;
    std::vector<float> b_factors;
    ResidueRows labels;
    for (cif::Table::Row row : table) {
        const auto text = [&](Tag tag) { return row.has2(tag) ? row.str(tag) : std::string(); };
        const auto either = [&](Tag authors, Tag labelled) {
            return text(row.has2(authors) ? authors : labelled);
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
        occupancies.push_back(static_cast<float>(number_of(text(occupancy)).value_or(NAN)));
        b_factors.push_back(static_cast<float>(number_of(text(b_factor)).value_or(NAN)));
        labels.add({.name = either(auth_name, name),
                    .residue_name = either(auth_residue, residue),
                    .residue_number = number_of(either(auth_number, number)).value_or(0),
                    .insertion = (text(insertion) + " ")[0],
                    .chain = either(auth_chain, chain),
                    .alternative = (text(alternative) + " ")[0],
                    .element = text(symbol)});
    }
    Geometry atoms = particles_in_rows(positions, extent);
    // Later models go on counting, so only a first one's ids would last.
    if (!ids.empty() && ids[0] <= std::ssize(ids) &&
        std::adjacent_find(ids.begin(), ids.end(), std::greater_equal<>()) == ids.end())
        atoms.ids = share(std::move(ids));
    atoms.cell = cell_in(block);
    labels.add_to(atoms);
    for (const Field& field :
         {Field::of("occupancy", std::move(occupancies)), Field::of("b_factor", std::move(b_factors))}) {
        if (!field.info.range.empty()) atoms.set_field(field);
    }
    return atoms;
}

}  // namespace

const Dialect mmcif{'m', scan_mmcif, read};

}  // namespace oscar
