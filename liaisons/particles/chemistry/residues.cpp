#include "liaisons/particles/chemistry/residues.hpp"

#include <algorithm>
#include <gemmi/resinfo.hpp>

#include "base/text.hpp"

namespace oscar {
namespace {

bool is_among(const std::string& name, std::string_view list) {
    const std::vector<std::string_view> names = split_words(list);
    return std::find(names.begin(), names.end(), name) != names.end();
}

/// gemmi knows the Protein Data Bank's names; these are the force fields'.
ResidueKind kind_named(const std::string& given) {
    const std::string name = with_case_changed(given, true);
    if (is_among(name, "SOL WAT H2O TIP TIP3 TIP4 TIP5 TP3 T3P T4P T5P SPC SPCE OPC W WF"))
        return ResidueKind::water;
    if (is_among(name,
                 "NA NA+ SOD CL CL- CLA K K+ POT MG MG2 CA CA2 CAL ZN ZN2 LI LIT CS CES RB BR IOD F MN FE "
                 "FE2 CU NI CO CD ION"))
        return ResidueKind::ion;
    if (is_among(name,
                 "HSD HSE HSP HID HIE HIP HISA HISB HISD HISE HISH CYX CYM CYS2 CYSH LYN LYSH LSN ASH ASPH "
                 "GLH GLUH ARGN ACE NME NMA NH2"))
        return ResidueKind::protein;
    if (is_among(name, "ADE GUA CYT THY URA RA RC RG RU T")) return ResidueKind::nucleic;
    const gemmi::ResidueInfo known = gemmi::find_tabulated_residue(name);
    if (known.is_amino_acid()) return ResidueKind::protein;
    if (known.is_nucleic_acid()) return ResidueKind::nucleic;
    if (known.is_water()) return ResidueKind::water;
    // The ends of chains: NALA and CGLY, DA5 and RU3.
    if (name.size() == 4 && (name[0] == 'N' || name[0] == 'C') &&
        kind_named(name.substr(1)) == ResidueKind::protein)
        return ResidueKind::protein;
    const bool is_end = name.size() > 1 && (name.back() == '5' || name.back() == '3') &&
                        is_among(name.substr(0, name.size() - 1), "DA DC DG DT RA RC RG RU A C G U");
    return is_end ? ResidueKind::nucleic : ResidueKind::other;
}

}  // namespace

std::vector<Residue> residues_of(const Geometry& atoms) {
    if (atoms.find_field("resid") == nullptr) return {};
    std::vector<const Field*> labels;
    for (const char* name : {"resid", "resname", "chain", "insertion"}) {
        if (const Field* field = atoms.find_field(name)) labels.push_back(field);
    }
    const Field* names = atoms.find_field("resname");
    std::vector<ResidueKind> kinds;
    if (names != nullptr)
        std::transform(names->info.kinds.begin(), names->info.kinds.end(), std::back_inserter(kinds),
                       kind_named);
    std::vector<Residue> residues;
    for (std::uint32_t i = 0; i < atoms.points->size(); ++i) {
        const auto changes = [&](const Field* field) { return field->size_at(i) != field->size_at(i - 1); };
        if (i == 0 || std::any_of(labels.begin(), labels.end(), changes))
            residues.push_back(
                {i, i,
                 kinds.empty() ? ResidueKind::other : kinds[static_cast<std::size_t>(names->size_at(i))]});
        ++residues.back().end;
    }
    return residues;
}

std::optional<std::uint32_t> AtomNames::find(const Residue& residue,
                                             std::initializer_list<std::string_view> names) const {
    if (names_ == nullptr || names_->info.kinds.empty()) return std::nullopt;
    const auto is_same = [](char own, char wanted) {
        return own == wanted || (own == '*' && wanted == '\'') || (own >= 'a' && own - 32 == wanted);
    };
    for (const std::string_view name : names) {
        for (std::uint32_t i = residue.begin; i < residue.end; ++i) {
            const std::string& own = names_->kind_at(i);
            if (std::equal(own.begin(), own.end(), name.begin(), name.end(), is_same)) return i;
        }
    }
    return std::nullopt;
}

}  // namespace oscar
