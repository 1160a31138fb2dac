#include <fmt/core.h>

#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/particles/atom_label_fields.hpp"
#include "formats/particles/dialects.hpp"
#include "geometry/chemistry/elements.hpp"

namespace oscar::formats {
namespace {

/// Goes to a line such as `15 !NATOM`, and gives its count.
std::optional<std::uint64_t> find_section(Lines& lines, std::string_view name) {
    while (lines.next()) {
        std::string_view text = lines.line().text;
        const std::size_t mark = text.find('!');
        if (mark == std::string_view::npos || !lower_case(text.substr(mark + 1)).starts_with(name)) continue;
        text = text.substr(0, mark);
        return checked_atom_count(lines.line().number_in(take_word(text)), lines.line().locate());
    }
    return std::nullopt;
}

std::vector<Bond> read_bonds(Lines& lines, std::uint64_t count, const ParticleSet& atoms) {
    std::vector<std::uint32_t> ends;
    while (ends.size() < 2 * count) {
        if (!lines.next() || lines.line().text.find('!') != std::string_view::npos)
            throw lines.line().error(
                fmt::format("{} are announced, but there are {}", counted(count, "bond"), ends.size() / 2));
        for (const std::string_view word : split_words(lines.line().text)) {
            const double number = lines.line().number_in(word);
            if (number < 1 || number > static_cast<double>(atoms.points.size()))
                throw lines.line().error("there is no atom of this number", word);
            ends.push_back(static_cast<std::uint32_t>(number) - 1);
        }
    }
    const std::vector<std::uint8_t> elements = geometry::atomic_numbers(atoms);
    std::vector<Bond> bonds;
    for (std::size_t i = 0; i + 1 < ends.size(); i += 2) {
        // Rigid water has a constraint between its hydrogens, which is no bond to be seen.
        const bool is_constraint =
            elements.size() > 2 && elements[ends[i]] == 1 && elements[ends[i + 1]] == 1;
        if (ends[i] != ends[i + 1] && !is_constraint) bonds.push_back({ends[i], ends[i + 1]});
    }
    return bonds;
}

ParticleSet read_psf(const Extent& extent, std::string_view bytes, const geometry::WantedFields& /*wanted*/) {
    Lines lines(bytes, extent.path);
    const auto count = find_section(lines, "natom");
    if (!count) throw Error("this PSF has no `!NATOM` section").in_file(extent.path);
    AtomLabelFields labels;
    CategoryFieldBuilder types;
    std::vector<float> charges;
    for (std::uint64_t row = 0; row < *count; ++row) {
        if (!lines.next() || lines.line().text.find('!') < 12)
            throw lines.line().error(
                fmt::format("{} are announced, but there are {}", counted(*count, "atom"), row));
        const Line& line = lines.line();
        std::vector<std::string_view> words = split_words(line.text);
        if (words.size() >= 7 && words[5].find('.') != std::string_view::npos && parse_number(words[5]))
            words.insert(words.begin() + 1, "");  // no segment
        if (words.size() < 8)
            throw line.error(
                "an atom wants a number, segment, residue and its name, name, type, charge and mass");
        const bool has_insertion = words[2].size() > 1 && !is_digit(words[2].back());
        labels.add(
            {.name = words[4],
             .residue_name = words[3],
             .residue_number = line.number_in(words[2].substr(0, words[2].size() - (has_insertion ? 1 : 0))),
             .insertion = has_insertion ? words[2].back() : ' ',
             .segment = words[1],
             .mass = line.number_in(words[7])});
        types.add(words[5]);
        charges.push_back(static_cast<float>(line.number_in(words[6])));
    }
    ParticleSet atoms = particles_in_rows(std::vector<Vec3>(charges.size(), Vec3(0)), extent);
    AtomLabelFields::add_to(atoms, {&labels, 1});
    atoms.set_field(CategoryFieldBuilder::join("type", std::array{&std::as_const(types)}));
    atoms.set_field(Field::of("charge", std::move(charges)));
    const auto bonds = find_section(lines, "nbond");
    if (bonds > 0U) {
        atoms.bonds = read_bonds(lines, *bonds, atoms);
        atoms.has_all_bonds = true;
    }
    return atoms;
}

ScannerPtr scan_psf(const DataFile& file) {
    return make_list_scanner("PSF", {{.parts = {Extent::whole(file)}}});
}

}  // namespace

const Dialect psf{'s', scan_psf, read_psf};

}  // namespace oscar::formats
