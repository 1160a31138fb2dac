#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/atom_label_fields.hpp"
#include "formats/particles/dialects.hpp"
#include "formats/particles/pdb_numbers.hpp"
#include "formats/particles/step_arrays.hpp"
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

constexpr std::size_t min_atom_record_bytes = 54;

/// An ATOM or HETATM record.
class AtomRecord {
public:
    /// A serial of six digits takes a blank before it, or pushes the rest of the row on.
    explicit AtomRecord(const Line& line)
        : line_(line),
          is_shifted_(line.text.size() > 35 && is_digit(line.text[6]) && is_digit(line.text[11]) &&
                      line.text[35] == '.'),
          row_(line.text.substr(is_shifted_ ? 1 : 0)) {}

    /// Only `position` may be asked of a record that is not.
    bool is_long_enough() const { return row_.size() >= min_atom_record_bytes; }

    Vec3 position() const {
        if (!is_long_enough() || row_.find('\t') < min_atom_record_bytes) {
            throw line_.error("the columns of this row are not where PDB has them")
                .hint("they are fixed: x, y and z lie in columns 31 to 54");
        }
        Vec3 position;
        for (int axis = 0; axis < 3; ++axis) {
            const std::string_view cell = fixed_field(row_, 30 + 8 * axis, 8);
            position[axis] = line_.number_in(cell);
            if (std::ranges::any_of(cell, [](char letter) { return letter == 'd' || letter == 'D'; }))
                throw line_.error("a PDB position is a plain decimal", cell);
        }
        return position;
    }

    std::string_view serial() const {
        const std::size_t begin = is_digit(line_.text[4]) ? 4 : (is_digit(line_.text[5]) ? 5 : 6);
        return fixed_field(line_.text, begin, (is_shifted_ ? 12 : 11) - begin);
    }
    // Simulation programs give residues a fourth letter, and some their numbers a fifth digit.
    std::string_view name() const { return fixed_field(row_, 12, 4); }
    std::string_view residue_name() const { return fixed_field(row_, 17, 4); }
    std::string_view residue_number() const { return fixed_field(row_, 22, is_digit(row_[26]) ? 5 : 4); }

    /// All but the residue's number.
    AtomLabel label() const {
        AtomLabel label{.name = name(),
                        .residue_name = residue_name(),
                        .insertion = is_digit(row_[26]) ? ' ' : row_[26],
                        .chain = fixed_field(row_, 21, 1),
                        .segment = fixed_field(row_, 72, 4),
                        .alternative = row_[16],
                        .element = fixed_field(row_, 76, 2),
                        .occupancy = parse_number(fixed_field(row_, 54, 6)).value_or(NAN),
                        .b_factor = parse_number(fixed_field(row_, 60, 6)).value_or(NAN),
                        .charge = parse_formal_charge(fixed_field(row_, 78, 2))};
        take_pqr_numbers(row_, label);
        return label;
    }

private:
    const Line& line_;
    bool is_shifted_;
    std::string_view row_;
};

/// The serials and residue numbers of one step. They count on from row to row, so they are read in order.
class PdbNumbering {
public:
    explicit PdbNumbering(std::size_t max_atoms) {
        serials.reserve(max_atoms);
        residue_numbers.reserve(max_atoms);
    }

    void add(const AtomRecord& atom, std::uint64_t line) {
        serials.push_back({atom.serial(), serial_column_.next(atom.serial()).value_or(0)});
        const std::string_view cell = atom.residue_number();
        // Where stars stand for the numbers, a residue ends when its name changes or its first atom comes
        // again.
        const bool is_new_residue = atom.residue_name() != first_.residue_name || atom.name() == first_.name;
        const std::optional<std::int64_t> number = residue_column_.next(cell, is_new_residue);
        if (!number && !cell.empty())
            left_out = "residue numbers that are not in their columns, as in line " + std::to_string(line) +
                       ", are taken for 0";
        const auto residue = static_cast<double>(number.value_or(0));
        if (is_new_residue || residue != first_.residue_number)
            first_ = {atom.name(), atom.residue_name(), residue};
        residue_numbers.push_back(static_cast<float>(residue));
    }

    void add_serials_to(ParticleSet& atoms) const {
        const auto numbers = [&]<class T>(Buffer<T> all) {
            for_each_item(all.size(), [&](std::size_t i) { all[i] = static_cast<T>(serials[i].number); });
            return all;
        };
        if (std::ranges::adjacent_find(serials, std::greater_equal<>(), &PdbSerial::number) ==
            serials.end()) {
            atoms.ids = numbers(Buffer<std::int64_t>(serials.size()));
        } else {
            // Sorting would tear the residues apart.
            atoms.set_field(field_from(geometry::serial_field, numbers(Buffer<double>(serials.size()))));
        }
    }

    Buffer<PdbSerial> serials;
    Buffer<float> residue_numbers;
    std::string left_out;

private:
    OverflowingCounter serial_column_{5, 2};  // a TER record takes a serial too
    OverflowingCounter residue_column_{4, 1};
    AtomLabel first_;  ///< The first atom of the current residue.
};

bool is_conect(std::string_view line) {
    return lower_case(line.substr(0, 6)) == "conect";
}

void parse_atoms(TextBlock& block, const std::string& path, PointArray& points, AtomLabelFields& labels) {
    std::vector<Vec3> positions;
    positions.reserve(block.rows.size());
    for (Lines lines(block.text, path, block.first_line); lines.next();) {
        if (is_pdb_atom(lines.line().text)) {
            const AtomRecord atom(lines.line());
            positions.push_back(atom.position());
            labels.add(atom.label());
        } else if (is_corrupt_atom(lines.line().text)) {
            throw lines.line().error("the name of this record is damaged: it holds a stray character");
        }
    }
    block.keep_rows(positions.size());
    points.put(block.rows, std::move(positions));
}

/// Keeps the atoms in the file's order, which a trajectory depends on.
ParticleSet read_pdb(const Extent& extent, std::string_view bytes, const geometry::WantedFields& /*wanted*/) {
    std::vector<std::string_view> bond_records;
    for (Lines lines(bytes.substr(0, extent.header_length), extent.path); lines.next();) {
        if (is_conect(lines.line().text)) bond_records.push_back(lines.line().text);
    }
    TextBlocks blocks(split_at_line_ends(bytes.substr(extent.header_length)), extent.first_line,
                      min_atom_record_bytes);
    PointArray points(blocks);
    std::vector<AtomLabelFields> labels(blocks.all().size());
    PdbNumbering numbering(blocks.capacity());
    const auto follow = [&](const TextBlock& block) {
        for (Lines lines(block.text, extent.path, block.first_line); lines.next();) {
            const Line& line = lines.line();
            if (!is_pdb_atom(line.text)) {
                if (is_conect(line.text)) bond_records.push_back(line.text);
            } else if (const AtomRecord atom(line); atom.is_long_enough()) {
                numbering.add(atom, line.number);
            }
        }
    };
    blocks.parse(
        [&](TextBlock& block) { parse_atoms(block, extent.path, points, labels[block.rows.number]); },
        follow);
    ParticleSet atoms = particles_in_rows(points.finish(extent), extent);
    if (numbering.serials.size() != atoms.points.size()) throw changed_while_read().at(extent.location());
    AtomLabelFields::add_to(atoms, labels, std::move(numbering.residue_numbers));
    atoms.left_out = numbering.left_out;
    atoms.cell = cell_fitted_to_atoms(parse_cryst1(extent.context, extent), atoms.bounds());
    numbering.add_serials_to(atoms);
    add_conect_bonds(atoms, numbering.serials, bond_records);
    return atoms;
}

}  // namespace

const Dialect pdb{'p', scan_pdb, read_pdb};

}  // namespace oscar::formats
