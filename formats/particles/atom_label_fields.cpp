#include "formats/particles/atom_label_fields.hpp"

#include "base/text.hpp"
#include "geometry/chemistry/elements.hpp"

namespace oscar::formats {
namespace {

/// One builder of each part.
template <class Builder>
std::vector<const Builder*> builders_of(std::span<const AtomLabelFields> parts,
                                        Builder AtomLabelFields::* member) {
    std::vector<const Builder*> builders;
    for (const AtomLabelFields& part : parts) builders.push_back(&(part.*member));
    return builders;
}

std::string_view unless_blank(const char& letter) {
    return {&letter, is_blank(letter) ? 0U : 1U};
}

}  // namespace

void AtomLabelFields::add(const AtomLabel& label) {
    names_.add(trimmed(label.name));
    residue_names_.add(trimmed(label.residue_name));
    residue_numbers_.add(static_cast<float>(label.residue_number));
    insertions_.add(unless_blank(label.insertion));
    const std::string_view chain = trimmed(label.chain);
    const std::string_view segment = trimmed(label.segment);
    chains_.add(chain.empty() ? segment : chain);
    segments_.add(segment);
    alternatives_.add(unless_blank(label.alternative));
    elements_.add(trimmed(label.element));
    masses_.add(static_cast<float>(label.mass));
    occupancies_.add(static_cast<float>(label.occupancy));
    b_factors_.add(static_cast<float>(label.b_factor));
    charges_.add(static_cast<float>(label.charge));
    radii_.add(static_cast<float>(label.radius));
}

void AtomLabelFields::add_to(ParticleSet& atoms, std::span<const AtomLabelFields> parts,
                             SharedArray<float> residue_numbers) {
    using Self = AtomLabelFields;
    if (atoms.points.empty()) return;
    const auto join = [&]<class Builder>(const char* name, Builder Self::* member) {
        return Builder::join(name, builders_of(parts, member));
    };
    const auto numbers = [&](const char* name, LabelValues Self::* member, float absent) {
        const auto lacks = [&](const Self& part) { return (part.*member).is_all(absent); };
        return std::ranges::all_of(parts, lacks) ? Field() : join(name, member);
    };
    atoms.set_field(join("name", &Self::names_));
    atoms.set_field(join("resname", &Self::residue_names_));
    atoms.set_field(residue_numbers.empty() ? join("resid", &Self::residue_numbers_)
                                            : Field::of("resid", std::move(residue_numbers)));
    for (const auto& words : {std::pair("chain", &Self::chains_),
                              {"segment", &Self::segments_},
                              {"insertion", &Self::insertions_},
                              {"altloc", &Self::alternatives_}}) {
        if (!std::ranges::all_of(builders_of(parts, words.second), &CategoryFieldBuilder::is_all_empty))
            atoms.set_field(join(words.first, words.second));
    }
    if (Field masses = numbers("mass", &Self::masses_, 0); masses.info.range.high > 0)
        atoms.set_field(std::move(masses));
    geometry::add_elements_from_names(atoms, join("element", &Self::elements_));
    for (const Field& field :
         {numbers("occupancy", &Self::occupancies_, NAN), numbers("b_factor", &Self::b_factors_, NAN),
          numbers("radius", &Self::radii_, NAN)}) {
        if (!field.info.range.empty()) atoms.set_field(field);
    }
    if (Field charges = numbers("charge", &Self::charges_, 0);
        charges.info.range.low < 0 || charges.info.range.high > 0)
        atoms.set_field(std::move(charges));
}

}  // namespace oscar::formats
