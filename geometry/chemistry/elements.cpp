#include "geometry/chemistry/elements.hpp"

#include <algorithm>
#include <cmath>
#include <gemmi/elem.hpp>
#include <map>

#include "base/for_each_block.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "geometry/chemistry/residues.hpp"

namespace oscar::geometry {
namespace {

constexpr int last_element = 118;

/// The first run of letters, in lower case.
std::string letters_of(std::string_view name) {
    std::string letters =
        lower_case(name.substr(std::min(name.find_first_not_of("0123456789"), name.size())));
    letters.erase(std::find_if(letters.begin(), letters.end(), [](char c) { return c < 'a' || c > 'z'; }),
                  letters.end());
    return letters;
}

/// Force fields write CA for a carbon and HG for a hydrogen, so two letters count only where they cannot be
/// that.
int element_in_molecule(std::string_view name) {
    const std::string letters = letters_of(name);
    if (letters.empty() || letters == "mw" || letters == "ep" || letters == "lp" || letters == "bb") return 0;
    const bool starts_organic = std::string_view("chnosp").find(letters[0]) != std::string_view::npos;
    const bool is_spelt_out =
        name.size() > 1 && name[0] >= 'A' && name[0] <= 'Z' && name[1] >= 'a' && name[1] <= 'z';
    const bool is_plain = letters == "cl" || letters == "si" || letters == "se" || letters == "cu" ||
                          letters == "ni" || letters == "pt";
    if (letters.size() == 2 && (!starts_organic || is_spelt_out || is_plain) && element_named(letters) != 0)
        return element_named(letters);
    return starts_organic || letters.size() == 1 || letters[0] == 'f' ? element_named(letters.substr(0, 1))
                                                                      : 0;
}

int element_of_ion(std::string_view name) {
    static const std::map<std::string, std::string> charmm{{"sod", "Na"}, {"cla", "Cl"}, {"pot", "K"},
                                                           {"cal", "Ca"}, {"ces", "Cs"}, {"lit", "Li"},
                                                           {"rub", "Rb"}, {"bar", "Ba"}};
    const std::string letters = letters_of(name);
    if (charmm.contains(letters)) return element_named(charmm.at(letters));
    return element_named(letters) != 0 ? element_named(letters) : element_in_molecule(name);
}

/// Masses that have been shifted onto hydrogens fit nothing, or the wrong thing by a wider margin.
int element_of_mass(double mass) {
    for (int element = 1; element <= last_element && mass > 0; ++element) {
        if (element != 2 && std::abs(mass_of(element) - mass) < 0.012) return element;
    }
    return 0;
}

void set_elements(ParticleSet& atoms, const std::vector<std::uint8_t>& elements) {
    if (std::any_of(elements.begin(), elements.end(), [](std::uint8_t element) { return element != 0; }))
        atoms.set_field(element_field(elements));
}

std::vector<std::uint8_t> elements_by_category(const Field& field, int (*element_of)(std::string_view)) {
    std::vector<std::uint8_t> table(field.info.categories.size());
    std::ranges::transform(field.info.categories, table.begin(), element_of);
    std::vector<std::uint8_t> found(field.item_count());
    for_each_item(table.empty() ? 0 : found.size(),
                  [&](std::size_t i) { found[i] = table[static_cast<std::uint32_t>(field.values[i])]; });
    return found;
}

}  // namespace

int element_named(std::string_view symbol) {
    const bool fits = !symbol.empty() && symbol.size() <= 2 && letters_of(symbol).size() == symbol.size();
    return fits ? gemmi::Element(std::string(symbol)).atomic_number() : 0;
}

std::string symbol_of(int element) {
    return gemmi::Element(element).name();
}

float covalent_radius(int element) {
    return gemmi::Element(element).covalent_r();
}

float van_der_waals_radius(int element) {
    return element == 0 ? 1.5F : gemmi::Element(element).vdw_r();
}

double mass_of(int element) {
    return gemmi::Element(element).weight();
}

const std::vector<Color>& element_colors() {
    // Jmol's, but for the commonest, which are toned down to show their shading on a light background.
    static const std::vector<Color> colors = [] {
        const std::vector<std::uint32_t> table{
            0xD98CB3, 0xF2F2F2, 0xA8E6E6, 0xCC80FF, 0xC2FF00, 0xFFB5B5, 0x858B93, 0x3D6AE0, 0xE5392F,
            0x90E050, 0xB3E3F5, 0xAB5CF2, 0x8AFF00, 0xBFA6A6, 0xF0C8A0, 0xFF8000, 0xF2D635, 0x3FCF4A,
            0x80D1E3, 0x8F40D4, 0x3DFF00, 0xE6E6E6, 0xBFC2C7, 0xA6A6AB, 0x8A99C7, 0x9C7AC7, 0xE06633,
            0xF090A0, 0x50D050, 0xC88033, 0x7D80B0, 0xC28F8F, 0x668F8F, 0xBD80E3, 0xFFA100, 0xA62929,
            0x5CB8D1, 0x702EB0, 0x00FF00, 0x94FFFF, 0x94E0E0, 0x73C2C9, 0x54B5B5, 0x3B9E9E, 0x248F8F,
            0x0A7D8C, 0x006985, 0xC0C0C0, 0xFFD98F, 0xA67573, 0x668080, 0x9E63B5, 0xD47A00, 0x940094,
            0x429EB0, 0x57178F, 0x00C900, 0x70D4FF, 0xFFFFC7, 0xD9FFC7, 0xC7FFC7, 0xA3FFC7, 0x8FFFC7,
            0x61FFC7, 0x45FFC7, 0x30FFC7, 0x1FFFC7, 0x00FF9C, 0x00E675, 0x00D452, 0x00BF38, 0x00AB24,
            0x4DC2FF, 0x4DA6FF, 0x2194D6, 0x267DAB, 0x266696, 0x175487, 0xD0D0E0, 0xFFD123, 0xB8B8D0,
            0xA6544D, 0x575961, 0x9E4FB5, 0xAB5C00, 0x754F45, 0x428296, 0x420066, 0x007D00, 0x70ABFA,
            0x00BAFF, 0x00A1FF, 0x008FFF, 0x0080FF, 0x006BFF, 0x545CF2, 0x785CE3, 0x8A4FE3, 0xA136D4,
            0xB31FD4, 0xB31FBA, 0xB30DA6, 0xBD0D87, 0xC70066};
        std::vector<Color> all(last_element + 1, Color::from_hex(table[0]));
        std::transform(table.begin(), table.end(), all.begin(), Color::from_hex);
        return all;
    }();
    return colors;
}

std::vector<std::uint8_t> atomic_numbers(const ParticleSet& atoms) {
    const Field* field = atoms.find_field("element");
    if (field == nullptr || field->info.categories.empty())
        return std::vector<std::uint8_t>(atoms.points.size());
    return elements_by_category(*field, element_named);
}

bool names_elements(const FieldInfo& field) {
    return field.name == "element" && !field.categories.empty() &&
           std::all_of(field.categories.begin(), field.categories.end(), [](const std::string& category) {
               return category == "X" || element_named(category) != 0;
           });
}

Field element_field(const std::vector<std::uint8_t>& elements) {
    FieldInfo info{.name = "element", .components = {Range()}};
    const auto first_seen = [&](Block block) {
        std::array<bool, last_element + 1> is_seen{};
        std::vector<std::uint8_t> seen;
        for (const std::uint8_t element : std::span(elements).subspan(block.begin, block.size())) {
            if (!std::exchange(is_seen[element], true)) seen.push_back(element);
        }
        return seen;
    };
    std::array<float, last_element + 1> counts{};  // of the categories, up to and with each element's
    for (const std::vector<std::uint8_t>& seen : map_blocks(elements.size(), first_seen)) {
        for (const std::uint8_t element : seen) {
            if (counts[element] > 0) continue;
            info.categories.push_back(symbol_of(element));
            counts[element] = static_cast<float>(info.categories.size());
        }
    }
    Buffer<float> values(elements.size());
    for_each_item(values.size(), [&](std::size_t i) { values[i] = counts[elements[i]] - 1; });
    return {std::move(info), std::move(values)};
}

void respell_elements(ParticleSet& atoms) {
    const Field* field = atoms.find_field("element");
    if (field != nullptr && names_elements(field->info))
        atoms.set_field(element_field(atomic_numbers(atoms)));
}

void add_elements_from_symbols(ParticleSet& atoms, bool may_be_atomic_numbers) {
    const Field* found = atoms.find_field("name");
    if (atoms.find_field("element") != nullptr) return respell_elements(atoms);
    if (found == nullptr || found->info.categories.empty()) {
        const Field* numbers = atoms.find_field("Z");
        std::vector<std::uint8_t> elements;
        for (const float number : numbers != nullptr ? numbers->numbers() : std::vector<float>())
            elements.push_back(number >= 1 && number <= last_element ? static_cast<std::uint8_t>(number) : 0);
        return set_elements(atoms, elements);
    }
    Field names = *found;
    const std::vector<std::string>& categories = names.info.categories;
    const auto by_letters = [](std::string_view name) { return element_named(letters_of(name)); };
    const auto is_symbol = [&](const std::string& category) {
        return by_letters(category) != 0 || letters_of(category) == "x";
    };
    const auto has = [&](const char* category) {
        return std::find(categories.begin(), categories.end(), category) != categories.end();
    };
    const auto by_number = [](std::string_view name) {
        const double number = parse_number(name).value_or(0);
        return number >= 1 && number <= last_element && number == std::floor(number)
                   ? static_cast<int>(number)
                   : 0;
    };
    if (may_be_atomic_numbers && std::all_of(categories.begin(), categories.end(), by_number) &&
        names.info.range.high > std::max(5.0, static_cast<double>(categories.size())))
        return set_elements(atoms, elements_by_category(names, by_number));
    const bool has_alpha_carbons = has("CA") && has("C") && has("N");
    if (!has_alpha_carbons && std::all_of(categories.begin(), categories.end(), is_symbol))
        return set_elements(atoms, elements_by_category(names, by_letters));
    if (std::all_of(categories.begin(), categories.end(), [](const std::string& category) {
            return element_in_molecule(category) != 0 || letters_of(category) == "mw";
        }))
        return set_elements(atoms, elements_by_category(names, element_in_molecule));
    names.info.name = "type";
    if (atoms.find_field("type") == nullptr) atoms.set_field(std::move(names));
}

void add_elements_from_names(ParticleSet& atoms, const Field& given) {
    const Field& names = *atoms.find_field("name");
    const Field* masses = atoms.find_field("mass");
    std::vector<std::uint8_t> elements = elements_by_category(given, element_named);
    const std::vector<std::uint8_t> in_molecule = elements_by_category(names, element_in_molecule);
    const std::vector<std::uint8_t> as_ion = elements_by_category(names, element_of_ion);
    // A coarse-grained model's beads are no atoms, whatever their names suggest.
    if (std::find(names.info.categories.begin(), names.info.categories.end(), "BB") !=
        names.info.categories.end())
        return;
    const auto tell_elements = [&](const Residue& residue, std::map<float, int>& by_mass) {
        const bool is_ion =
            residue.kind == ResidueKind::ion || (residue.size() == 1 && residue.kind == ResidueKind::other);
        residue.for_each_atom([&](std::uint32_t i) {
            if (elements[i] == 0 && masses != nullptr && masses->scalar_at(i) > 0) {
                const auto [known, is_new] = by_mass.try_emplace(masses->scalar_at(i));
                if (is_new) known->second = element_of_mass(known->first);
                // United atoms weigh as much as the next elements, so a mass must agree with the name's first
                // letter.
                const bool agrees =
                    lower_case(symbol_of(known->second))[0] == (letters_of(names.category_at(i)) + " ")[0];
                elements[i] = agrees || is_ion ? known->second : 0;
            }
            if (elements[i] == 0 && !(residue.kind == ResidueKind::water && in_molecule[i] > 8))
                elements[i] = is_ion ? as_ion[i] : in_molecule[i];
        });
    };
    const std::vector<Residue> residues = residues_of(atoms);
    for_each_block(residues.size(), [&](Block block) {
        std::map<float, int> by_mass;
        for (std::size_t r = block.begin; r < block.end; ++r) tell_elements(residues[r], by_mass);
    });
    set_elements(atoms, elements);
}

bool is_nonmetal(const std::string& symbol) {
    constexpr std::array nonmetals{1, 5, 6, 7, 8, 9, 15, 16, 17, 34, 35, 53};
    return std::ranges::count(nonmetals, element_named(symbol)) > 0;
}

}  // namespace oscar::geometry
