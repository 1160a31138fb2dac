#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/atom_label_fields.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/pdb_numbers.hpp"
#include "geometry/blending/matching.hpp"
#include "stage/data/wide_values.hpp"

namespace oscar::formats {
namespace {

bool is_corrupt_atom(std::string_view line) {
    const std::string_view start = line.substr(0, 12);
    const bool is_non_ascii =
        std::ranges::any_of(start.substr(0, 6), [](unsigned char byte) { return byte > '~'; });
    if (!is_non_ascii && !has_control_character(start.substr(0, 6))) return false;
    return parse_number(fixed_field(line, 30, 8)) || start.find("ATOM") != std::string_view::npos ||
           start.find("HETATM") != std::string_view::npos;
}

std::optional<PeriodicCell> parse_cryst1(const std::string& record, const Extent& extent) {
    if (record.empty()) return std::nullopt;
    std::array<double, 6> n{};
    const std::vector<std::string_view> words = split_words(std::string_view(record).substr(6));
    for (std::size_t i = 0; i < n.size(); ++i) {
        const std::string_view cell =
            i < 3 ? fixed_field(record, 6 + 9 * i, 9) : fixed_field(record, 12 + 7 * i, 7);
        const auto number = words.size() >= 6 && parse_number(words[i]) && parse_number(words[5])
                                ? parse_number(words[i])
                                : parse_number(cell);
        if (!number)
            throw not_a_number(cell).at(extent.location()).hint("it stands in this step's CRYST1 record");
        n[i] = *number;
    }
    return crystal_cell({n[0], n[1], n[2]}, {n[3], n[4], n[5]}, fixed_field(record, 55, 11));
}

/// Parses a charge such as `2+`. Old files have a line number in these columns, which gives 0.
float parse_formal_charge(std::string_view cell) {
    if (cell.size() != 2 || !is_digit(cell[0]) || (cell[1] != '+' && cell[1] != '-')) return 0;
    return static_cast<float>(cell[1] == '+' ? cell[0] - '0' : '0' - cell[0]);
}

/// A PQR file has a charge and a radius, with four decimals, where a PDB has its occupancy and B factor.
void take_pqr_numbers(std::string_view row, AtomLabel& label) {
    std::string_view rest = row.substr(54);
    const std::string_view charge = take_word(rest);
    const std::string_view radius = take_word(rest);
    const auto has_four_decimals = [](std::string_view word) {
        return word.size() > 5 && word.find('.') == word.size() - 5;
    };
    if (!has_four_decimals(charge) || !has_four_decimals(radius)) return;
    label.occupancy = label.b_factor = NAN;
    label.charge = parse_number(charge).value_or(0);
    label.radius = parse_number(radius).value_or(NAN);
}

/// Gathers the ATOM and HETATM records of one step, in the file's order, which a trajectory depends on.
class PdbAtoms {
public:
    void add(const Line& line) {
        // A serial of six digits takes a blank before it, or pushes the rest of the row on.
        const bool is_shifted = line.text.size() > 35 && is_digit(line.text[6]) && is_digit(line.text[11]) &&
                                line.text[35] == '.';
        const std::string_view row = line.text.substr(is_shifted ? 1 : 0);
        add_position(row, line);
        const std::size_t begin = is_digit(line.text[4]) ? 4 : (is_digit(line.text[5]) ? 5 : 6);
        const std::string_view serial = fixed_field(line.text, begin, (is_shifted ? 12 : 11) - begin);
        serials_.push_back({serial, serial_column_.next(serial).value_or(0)});
        add_label(row, line);
    }

    ParticleSet finish(const Extent& extent, std::span<const std::string_view> bond_records) {
        ParticleSet atoms = particles_in_rows(positions_, extent);
        labels_.add_to(atoms);
        atoms.left_out = left_out_;
        atoms.cell = cell_fitted_to_atoms(parse_cryst1(extent.context, extent), atoms);
        std::vector<std::int64_t> ids(serials_.size());
        std::ranges::transform(serials_, ids.begin(), &PdbSerial::number);
        if (std::ranges::adjacent_find(ids, std::greater_equal<>()) == ids.end()) {
            atoms.ids = std::move(ids);
        } else {
            // Sorting would tear the residues apart.
            atoms.set_field(field_from(geometry::serial_field, std::vector<double>(ids.begin(), ids.end())));
        }
        add_conect_bonds(atoms, serials_, bond_records);
        return atoms;
    }

private:
    void add_position(std::string_view row, const Line& line) {
        constexpr std::size_t end_of_position = 54;
        if (row.size() < end_of_position || row.find('\t') < end_of_position) {
            throw line.error("the columns of this row are not where PDB has them")
                .hint("they are fixed: x, y and z lie in columns 31 to 54");
        }
        Vec3& position = positions_.emplace_back();
        for (int axis = 0; axis < 3; ++axis) {
            const std::string_view cell = fixed_field(row, 30 + 8 * axis, 8);
            position[axis] = line.number_in(cell);
            if (cell.find_first_of("dD") != std::string_view::npos)
                throw line.error("a PDB position is a plain decimal", cell);
        }
    }

    void add_label(std::string_view row, const Line& line) {
        // Simulation programs give residues a fourth letter, and some their numbers a fifth digit.
        const bool is_long = is_digit(row[26]);
        AtomLabel label{.name = fixed_field(row, 12, 4),
                        .residue_name = fixed_field(row, 17, 4),
                        .insertion = is_long ? ' ' : row[26],
                        .chain = fixed_field(row, 21, 1),
                        .segment = fixed_field(row, 72, 4),
                        .alternative = row[16],
                        .element = fixed_field(row, 76, 2),
                        .occupancy = parse_number(fixed_field(row, 54, 6)).value_or(NAN),
                        .b_factor = parse_number(fixed_field(row, 60, 6)).value_or(NAN),
                        .charge = parse_formal_charge(fixed_field(row, 78, 2))};
        take_pqr_numbers(row, label);
        const std::string_view cell = fixed_field(row, 22, is_long ? 5 : 4);
        // Where stars stand for the numbers, a residue ends when its name changes or its first atom comes
        // again.
        const bool is_new_residue = label.residue_name != first_.residue_name || label.name == first_.name;
        const std::optional<std::int64_t> number = residue_column_.next(cell, is_new_residue);
        if (!number && !cell.empty())
            left_out_ = "residue numbers that are not in their columns, as in line " +
                        std::to_string(line.number) + ", are taken for 0";
        label.residue_number = static_cast<double>(number.value_or(0));
        if (is_new_residue || label.residue_number != first_.residue_number) first_ = label;
        labels_.add(label);
    }

    std::vector<Vec3> positions_;
    std::vector<PdbSerial> serials_;
    AtomLabelFields labels_;
    OverflowingCounter serial_column_{5, 2};  // a TER record takes a serial too
    OverflowingCounter residue_column_{4, 1};
    std::string left_out_;
    AtomLabel first_;  ///< The first atom of the current residue.
};

ParticleSet read_pdb(const Extent& extent, std::string_view bytes, const geometry::WantedFields& /*wanted*/) {
    PdbAtoms atoms;
    for (Lines lines(std::string_view(bytes).substr(extent.header_length), extent.path, extent.first_line);
         lines.next();) {
        if (is_pdb_atom(lines.line().text)) {
            atoms.add(lines.line());
        } else if (is_corrupt_atom(lines.line().text)) {
            throw lines.line().error("the name of this record is damaged: it holds a stray character");
        }
    }
    std::vector<std::string_view> bond_records;
    for (Lines lines(bytes, extent.path); lines.next();) {
        if (lower_case(lines.line().text.substr(0, 6)) == "conect") bond_records.push_back(lines.line().text);
    }
    return atoms.finish(extent, bond_records);
}

}  // namespace

const Dialect pdb{'p', scan_pdb, read_pdb};

}  // namespace oscar::formats
