#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <gemmi/pdb.hpp>
#include <numeric>
#include <unordered_map>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "liaisons/particles/formats/dialects.hpp"
#include "liaisons/particles/formats/residue_rows.hpp"

namespace oscar {
namespace {

/// As a serial number is written: in hybrid 36 from 100,000.
std::string serial_text(std::size_t number) {
    if (number < 100'000) return fmt::format("{:5}", number);
    std::string text;
    for (number += 16'696'160; number > 0; number /= 36)
        text.insert(0, 1, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[number % 36]);
    return text;
}

/// gemmi reads a damaged number as 0, and groups atoms by residue, which loses the order that a trajectory
/// depends on. So it gets only rows that have been checked, each with its place for a serial number.
std::string checked_row(const Line& line, std::size_t place) {
    constexpr std::size_t end_of_position = 54;
    if (line.text.size() < end_of_position || line.text.find('\t') < end_of_position) {
        throw line.error("the columns of this row are not where PDB has them")
            .hint("they are fixed: x, y and z lie in columns 31 to 54");
    }
    for (const std::size_t begin : {30, 38, 46}) {
        const std::string_view cell = columns(line.text, begin, 8);
        line.number_in(cell);
        if (cell.find_first_of("dD") != std::string_view::npos)
            throw line.error("a PDB position is a plain decimal", cell);
    }
    std::string row = "ATOM  " + serial_text(place) + std::string(line.text.substr(11, 67));
    std::replace(row.begin(), row.end(), '\0', ' ');
    row[20] = ' ';  // simulation programs give residues a fourth letter, which gemmi takes for the chain's
    return fmt::format("{:<80}\n", row);
}

bool is_spoilt_atom(std::string_view line) {
    return is_garbled(line.substr(0, 6)) && parse_number(columns(line, 30, 8));
}

std::optional<PeriodicCell> cell_in(const std::string& record, const Extent& extent) {
    if (record.empty()) return std::nullopt;
    std::array<double, 6> n{};
    const std::vector<std::string_view> words = split_words(std::string_view(record).substr(6));
    for (std::size_t i = 0; i < n.size(); ++i) {
        const std::string_view cell = i < 3 ? columns(record, 6 + 9 * i, 9) : columns(record, 12 + 7 * i, 7);
        const auto number = words.size() >= 6 && parse_number(words[i]) && parse_number(words[5])
                                ? parse_number(words[i])
                                : parse_number(cell);
        if (!number)
            throw not_a_number(cell).at(extent.location()).hint("it stands in this step's CRYST1 record");
        n[i] = *number;
    }
    return crystal_cell({n[0], n[1], n[2]}, {n[3], n[4], n[5]}, columns(record, 55, 11));
}

/// After 99999 they go on from A0000, in base 36.
std::int64_t serial_in(std::string_view digits) {
    const bool is_decimal = digits.size() < 5 || digits[0] < 'A';
    std::int64_t number = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), number, is_decimal ? 10 : 36);
    return is_decimal ? number : number - 10L * 36 * 36 * 36 * 36 + 100'000;
}

/// Their own serial numbers, where those tell the atoms apart and ascend.
void use_serials(Geometry& atoms, const std::vector<std::string_view>& rows) {
    std::vector<std::int64_t> serials;
    serials.reserve(rows.size());
    for (const std::string_view row : rows) serials.push_back(serial_in(columns(row, 6, 5)));
    if (std::adjacent_find(serials.begin(), serials.end(), std::greater_equal<>()) == serials.end())
        atoms.ids = share(std::move(serials));
}

void add_bonds(Geometry& atoms, const std::vector<std::string_view>& rows,
               const std::vector<std::string_view>& records) {
    if (records.empty()) return;
    // A serial number that several atoms have names none of them.
    std::unordered_map<std::int64_t, std::optional<std::uint32_t>> places;
    for (std::uint32_t i = 0; i < rows.size(); ++i) {
        if (const auto [known, is_new] = places.try_emplace(serial_in(columns(rows[i], 6, 5)), i); !is_new)
            known->second.reset();
    }
    const auto place_of = [&](std::string_view serial) {
        return serial.empty() ? std::nullopt : places[serial_in(serial)];
    };
    std::vector<Bond> bonds;
    for (const std::string_view record : records) {
        const auto from = place_of(columns(record, 6, 5));
        for (std::size_t begin = 11; from && begin < 31; begin += 5) {
            const auto to = place_of(columns(record, begin, 5));
            if (to && to != from) bonds.push_back({std::min(*from, *to), std::max(*from, *to)});
        }
    }
    std::sort(bonds.begin(), bonds.end());
    bonds.erase(std::unique(bonds.begin(), bonds.end()), bonds.end());
    if (!bonds.empty()) atoms.bonds = share(std::move(bonds));
}

Geometry atoms_of(const gemmi::Structure& structure, const std::vector<std::string_view>& rows,
                  const Extent& extent) {
    struct Found {
        const gemmi::Chain* chain;
        const gemmi::Residue* residue;
        const gemmi::Atom* atom;
    };
    std::vector<Found> in_order(rows.size());
    for (const gemmi::Model& model : structure.models) {
        for (const gemmi::Chain& chain : model.chains) {
            for (const gemmi::Residue& residue : chain.residues) {
                for (const gemmi::Atom& atom : residue.atoms)
                    in_order.at(atom.serial) = {&chain, &residue, &atom};
            }
        }
    }
    std::vector<Vec3> positions;
    std::vector<float> occupancies;
    std::vector<float> b_factors;
    ResidueRows labels;
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto [chain, residue, atom] = in_order[i];
        if (atom == nullptr) throw Error("this step is damaged").at(extent.location());
        positions.emplace_back(atom->pos.x, atom->pos.y, atom->pos.z);
        occupancies.push_back(parse_number(columns(rows[i], 54, 6)) ? atom->occ : NAN);
        b_factors.push_back(parse_number(columns(rows[i], 60, 6)) ? atom->b_iso : NAN);
        labels.add(
            {.name = atom->name,
             .residue_name = columns(rows[i], 17, 4),
             .residue_number = residue->seqid.num.has_value() ? static_cast<double>(*residue->seqid.num) : 0,
             .insertion = residue->seqid.icode,
             .chain = chain->name,
             .segment = residue->segment,
             .alternative = atom->altloc_or(' '),
             // gemmi's guess from how a name is aligned makes calcium of many programs' CA.
             .element = columns(rows[i], 76, 2)});
    }
    Geometry atoms = particles_in_rows(positions, extent);
    labels.add_to(atoms);
    for (const Field& field :
         {Field::of("occupancy", std::move(occupancies)), Field::of("b_factor", std::move(b_factors))}) {
        if (!field.info.range.empty()) atoms.set_field(field);
    }
    return atoms;
}

Geometry read_pdb(const Extent& extent, const std::string& bytes, const WantedFields& /*wanted*/) {
    constexpr std::size_t most_atoms = 40'000'000;  // that serial numbers can count
    std::vector<std::string_view> rows;
    std::vector<std::string_view> bond_records;
    std::string checked;
    for (Lines lines(std::string_view(bytes).substr(extent.header_length), extent.path, extent.first_line);
         lines.next();) {
        if (!is_pdb_atom(lines.line().text)) {
            if (is_spoilt_atom(lines.line().text))
                throw lines.line().error("the name of this record is damaged: it holds a control character");
            continue;
        }
        if (rows.size() == most_atoms)
            throw lines.line().error("a PDB step may have 40 million atoms at most");
        checked += checked_row(lines.line(), rows.size());
        rows.push_back(lines.line().text);
    }
    for (Lines lines(bytes, extent.path); lines.next();) {
        if (lines.line().text.starts_with("CONECT")) bond_records.push_back(lines.line().text);
    }
    gemmi::Structure structure;
    try {
        structure = gemmi::read_pdb_string(checked, "step");
    } catch (const std::runtime_error& failure) {
        throw Error(std::string("this step is damaged: ") + failure.what()).at(extent.location());
    }
    Geometry atoms = atoms_of(structure, rows, extent);
    atoms.cell = cell_in(extent.context, extent);
    use_serials(atoms, rows);
    add_bonds(atoms, rows, bond_records);
    return atoms;
}

}  // namespace

const Dialect pdb{'p', scan_pdb, read_pdb};

}  // namespace oscar
