#include "geometry/chemistry/residues.hpp"

#include <algorithm>
#include <bit>
#include <gemmi/resinfo.hpp>
#include <utility>

#include "base/text.hpp"
#include "geometry/chemistry/key_groups.hpp"
#include "geometry/chemistry/residue_structure.hpp"

namespace oscar::geometry {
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
                 "GLH GLUH ARGN ACE NME NMA NH2 NHE"))
        return ResidueKind::protein;
    // Sterols, and phospholipids such as POPC and DOPE.
    if (is_among(name, "CHOL CHL1 CLR ERG") || (name.size() == 4 && is_among(name.substr(0, 1), "D P S") &&
                                                is_among(name.substr(2), "PC PE PG PS PI SM")))
        return ResidueKind::lipid;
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

/// Joins runs of atoms into residues, which it finds again by a hash of their labels.
class ResidueGatherer {
public:
    ResidueGatherer(const ParticleSet& atoms, const std::vector<const Field*>& labels,
                    std::vector<Residue>& runs)
        : atoms_(atoms),
          labels_(labels),
          names_(atoms.find_field("name")),
          alternatives_(atoms.find_field("altloc")),
          runs_(runs) {}

    /// Leaves only the residues in `runs`.
    void gather() {
        const std::size_t hashes = 2 * runs_.size() + 1;
        const KeyGroups alike = grouped_by_key(
            runs_.size(), hashes, [&](std::size_t run) { return hash_of_labels(runs_[run]) % hashes; });
        const std::vector<std::size_t> joined = map_blocks(hashes, [&](Block block) {
            std::size_t count = 0;
            for (std::size_t hash = block.begin; hash < block.end; ++hash)
                count += alike[hash].size() > 1 ? join(alike[hash]) : 0;
            return count;
        });
        if (std::ranges::max(joined) > 0)
            std::erase_if(runs_, [](const Residue& run) { return run.size() == 0; });
    }

private:
    std::size_t hash_of_labels(const Residue& run) const {
        std::size_t hash = 0;
        for (const Field* label : labels_)
            hash = hash * 1'000'003 + std::bit_cast<std::uint32_t>(label->scalar_at(run.begin));
        return hash;
    }

    /// Empties the runs that belong to earlier ones, and returns how many those are.
    std::size_t join(std::span<const std::uint32_t> runs) {
        std::vector<Residue*> residues;
        for (const std::uint32_t index : runs) {
            Residue& run = runs_[index];
            if (Residue* owner = owner_of(run, residues)) {
                run.for_each_atom([&](std::uint32_t atom) { owner->extra_atoms.push_back(atom); });
                run.end = run.begin;
            } else {
                residues.push_back(&run);
            }
        }
        return runs.size() - residues.size();
    }

    /// The nearest earlier residue with the run's labels, since unnamed chains may repeat those labels.
    Residue* owner_of(const Residue& run, const std::vector<Residue*>& earlier) const {
        constexpr std::size_t max_compared = 64;
        const auto distance = [&](const Residue& residue) {
            return glm::length(
                PeriodicBoundaries(atoms_.cell)
                    .minimum_image(atoms_.position(residue.begin) - atoms_.position(run.begin)));
        };
        Residue* nearest = nullptr;
        for (std::size_t back = 1; back <= std::min(earlier.size(), max_compared); ++back) {
            Residue& residue = *earlier[earlier.size() - back];
            const auto is_shared = [&](const Field* label) {
                return are_alike(label, residue.begin, run.begin);
            };
            if (!std::ranges::all_of(labels_, is_shared)) continue;
            if (repeats(run, residue)) return nullptr;
            if (nearest == nullptr || distance(residue) < distance(*nearest)) nearest = &residue;
        }
        return nearest;
    }

    /// Whether a run has a residue's first atom over again, and so is another one with the same labels.
    bool repeats(const Residue& run, const Residue& residue) const {
        for (std::uint32_t atom = run.begin; atom < run.end; ++atom) {
            if (are_alike(names_, atom, residue.begin) && are_alike(alternatives_, atom, residue.begin))
                return true;
        }
        return false;
    }

    static bool are_alike(const Field* field, std::uint32_t a, std::uint32_t b) {
        return field == nullptr || field->scalar_at(a) == field->scalar_at(b);
    }

    const ParticleSet& atoms_;
    const std::vector<const Field*>& labels_;
    const Field* names_;
    const Field* alternatives_;
    std::vector<Residue>& runs_;
};

}  // namespace

std::vector<Residue> residues_of(const ParticleSet& atoms) {
    if (atoms.find_field("resid") == nullptr) return {};
    std::vector<const Field*> labels;
    for (const char* name : {"resid", "resname", "chain", "segment", "insertion"}) {
        if (const Field* field = atoms.find_field(name)) labels.push_back(field);
    }
    const Field* names = atoms.find_field("resname");
    std::vector<ResidueKind> kinds;
    if (names != nullptr)
        std::transform(names->info.categories.begin(), names->info.categories.end(),
                       std::back_inserter(kinds), kind_named);
    const std::size_t count = atoms.points.size();
    const auto starts = indices_passing<Buffer<std::uint32_t>>(count, [&](std::size_t i) {
        const auto changes = [&](const Field* field) {
            return field->values[i * field->width()] != field->values[(i - 1) * field->width()];
        };
        return i == 0 || std::ranges::any_of(labels, changes);
    });
    std::vector<Residue> residues(starts.size());
    for_each_item(starts.size(), [&](std::size_t run) {
        residues[run] = {starts[run],
                         run + 1 < starts.size() ? starts[run + 1] : static_cast<std::uint32_t>(count),
                         kinds.empty() ? ResidueKind::other
                                       : kinds[static_cast<std::size_t>(names->scalar_at(starts[run]))]};
    });
    ResidueGatherer(atoms, labels, residues).gather();
    classify_by_structure(atoms, residues);
    return residues;
}

std::optional<std::uint32_t> AtomNames::find(const Residue& residue,
                                             std::initializer_list<std::string_view> names) const {
    if (names_ == nullptr || names_->info.categories.empty()) return std::nullopt;
    const auto is_same = [](char own, char wanted) {
        return own == wanted || (own == '*' && wanted == '\'') || (own >= 'a' && own - 32 == wanted);
    };
    std::optional<std::uint32_t> found;
    for (const std::string_view name : names) {
        residue.for_each_atom([&](std::uint32_t atom) {
            if (!found && std::ranges::equal(names_->category_at(atom), name, is_same)) found = atom;
        });
        if (found) break;
    }
    return found;
}

}  // namespace oscar::geometry
