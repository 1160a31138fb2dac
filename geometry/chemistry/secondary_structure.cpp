#include "geometry/chemistry/secondary_structure.hpp"

#include <algorithm>
#include <set>

#include "geometry/chemistry/backbone.hpp"
#include "geometry/chemistry/neighbours.hpp"

namespace oscar::geometry {
namespace {

enum Structure : std::uint8_t { coil, helix, sheet, nucleic, other };

struct AminoAcid {
    BackboneResidue link;
    std::size_t segment;
    Vec3 alpha;
    std::optional<Vec3> nitrogen, carbon, oxygen, hydrogen;
    Structure structure = coil;
};

class Protein {
public:
    Protein(const ParticleSet& atoms, const std::vector<BackboneSegment>& segments) {
        const AtomNames names(atoms);
        const Field* residue_names = atoms.find_field("resname");
        for (std::size_t s = 0; s < segments.size(); ++s) {
            for (const BackboneResidue& link : segments[s]) {
                if (link.residue.kind != ResidueKind::protein) break;
                const auto position_of = [&](std::initializer_list<std::string_view> wanted) {
                    const auto found = names.find(link.residue, wanted);
                    return found ? std::optional(atoms.position(*found)) : std::nullopt;
                };
                AminoAcid acid{link,
                               s,
                               atoms.position(link.guide),
                               position_of({"N"}),
                               position_of({"C"}),
                               position_of({"O", "OT1", "OC1", "O1"})};
                // The amide hydrogen points away from the oxygen before it. Proline has none.
                const bool is_proline = residue_names != nullptr && !residue_names->info.categories.empty() &&
                                        residue_names->category_at(link.guide) == "PRO";
                if (!acids.empty() && acids.back().segment == s && acids.back().carbon &&
                    acids.back().oxygen && acid.nitrogen && !is_proline)
                    acid.hydrogen =
                        *acid.nitrogen + glm::normalize(*acids.back().carbon - *acids.back().oxygen);
                acids.push_back(acid);
            }
        }
        find_neighbours();
    }

    /// `leniency` is 0 for the usual limits, or 1 for wider ones, which thermal motion seldom passes.
    void assign(double leniency) {
        leniency_ = leniency;
        bonds_.clear();
        for (AminoAcid& acid : acids) acid.structure = coil;
        const auto with_backbone = std::count_if(
            acids.begin(), acids.end(), [](const AminoAcid& acid) { return acid.hydrogen.has_value(); });
        if (2 * with_backbone < std::ssize(acids)) return assign_by_distances();
        find_hydrogen_bonds();
        mark_sheets();
        mark_helices(4, true);
        mark_helices(3, false);
        mark_helices(5, false);
    }

    std::vector<AminoAcid> acids;

private:
    using Pair = std::pair<int, int>;

    void find_neighbours() {
        constexpr double cutoff = 9;
        std::vector<Vec3> alphas(acids.size());
        std::transform(acids.begin(), acids.end(), alphas.begin(),
                       [](const AminoAcid& acid) { return acid.alpha; });
        ParticleSet points;
        points.set_points(alphas);
        const Neighbours neighbours(points, all_indices(points), cutoff);
        for (int i = 0; i < std::ssize(acids); ++i) {
            int found = 0;
            neighbours.for_each_near(alphas[i], [&](std::uint32_t j, double) {
                near_.emplace_back(i, j);
                return ++found < 100;  // more than matter can hold
            });
        }
    }

    /// Whether `from` and `to` and all between them are in one strand.
    bool is_unbroken(int from, int to) const {
        return from >= 0 && to < std::ssize(acids) && acids[from].segment == acids[to].segment;
    }
    double distance(int a, int b) const { return glm::distance(acids[a].alpha, acids[b].alpha); }
    /// Whether there is a hydrogen bond from the acceptor's C=O to the donor's N-H.
    bool is_bonded(int acceptor, int donor) const { return bonds_.contains({acceptor, donor}); }

    void find_hydrogen_bonds() {
        constexpr double coupling = 27.888;  // kcal/mol times angstroms
        const double max_energy = -0.5 + 0.35 * leniency_;
        for (const auto& [i, j] : near_) {
            const AminoAcid& a = acids[i];
            const AminoAcid& d = acids[j];
            if (j == i || j == i + 1 || !a.carbon || !a.oxygen || !d.hydrogen) continue;
            const double energy =
                coupling *
                (1 / glm::distance(*a.oxygen, *d.nitrogen) + 1 / glm::distance(*a.carbon, *d.hydrogen) -
                 1 / glm::distance(*a.oxygen, *d.hydrogen) - 1 / glm::distance(*a.carbon, *d.nitrogen));
            if (energy < max_energy) bonds_.emplace(i, j);
        }
    }

    /// Two turns in a row make a helix. The rarer kinds yield to what is there.
    void mark_helices(int pitch, bool overrides) {
        for (int i = 1; i + pitch < std::ssize(acids); ++i) {
            if (!is_unbroken(i - 1, i + pitch) || !is_bonded(i - 1, i - 1 + pitch) ||
                !is_bonded(i, i + pitch))
                continue;
            const auto first = acids.begin() + i;
            if (overrides || std::none_of(first, first + pitch,
                                          [](const AminoAcid& acid) { return acid.structure == sheet; }))
                std::for_each(first, first + pitch, [](AminoAcid& acid) { acid.structure = helix; });
        }
    }

    /// Two bridges of one sense make a ladder, even across a bulge; a lone one makes no sheet.
    void mark_sheets() {
        std::set<Pair> parallel;
        std::set<Pair> antiparallel;
        for (const auto& [i, j] : near_) {
            if (j < i + 3 || !is_unbroken(i - 1, i + 1) || !is_unbroken(j - 1, j + 1)) continue;
            if ((is_bonded(i - 1, j) && is_bonded(j, i + 1)) || (is_bonded(j - 1, i) && is_bonded(i, j + 1)))
                parallel.emplace(i, j);
            if ((is_bonded(i, j) && is_bonded(j, i)) || (is_bonded(i - 1, j + 1) && is_bonded(j - 1, i + 1)))
                antiparallel.emplace(i, j);
        }
        for (const int sense : {1, -1}) {
            const std::set<Pair>& bridges = sense > 0 ? parallel : antiparallel;
            for (const auto& [i, j] : bridges) {
                for (int gaps = 0; gaps < 25; ++gaps) {
                    const int ahead = 1 + gaps / 5;
                    const int across = 1 + gaps % 5;
                    if (std::min(ahead, across) > 2 || !bridges.contains({i + ahead, j + sense * across}))
                        continue;
                    mark_sheet(i, i + ahead);
                    mark_sheet(std::min(j, j + sense * across), std::max(j, j + sense * across));
                }
            }
        }
    }

    void mark_sheet(int from, int to) {
        for (int i = from; i <= to && is_unbroken(from, to); ++i) acids[i].structure = sheet;
    }

    /// In a helix, the alpha carbons three and four residues on are close. A strand is extended, and has
    /// another beside it.
    void assign_by_distances() {
        const auto count = static_cast<int>(acids.size());
        const double slack = 0.8 * leniency_;
        std::vector<bool> has_partner(count);
        for (const auto& [i, j] : near_)
            has_partner[i] = has_partner[i] || (std::abs(i - j) > 2 && distance(i, j) < 5.6 + slack);
        const auto is_extended = [&](int i) {
            return is_unbroken(i - 1, i + 1) && distance(i - 1, i + 1) > 6.1 - slack && has_partner[i];
        };
        const auto is_helical = [&](int i) {
            return is_unbroken(i, i + 4) && distance(i, i + 3) < 5.9 + slack &&
                   distance(i, i + 4) < 6.9 + slack;
        };
        for (int i = 0; i < count; ++i) {
            if (is_extended(i) && is_extended(i + 1) && is_extended(i + 2)) mark_sheet(i, i + 2);
        }
        for (int i = 0; i < count; ++i) {
            for (int k = 1; k <= 4 && is_helical(i) && is_helical(i + 1); ++k) acids[i + k].structure = helix;
        }
    }

    std::vector<Pair> near_;
    std::set<Pair> bonds_;
    double leniency_ = 0;
};

std::string share_field(Structure structure) {
    return structure_kinds[structure] + " share";
}

void set_structure(ParticleSet& atoms, std::vector<float> kinds) {
    atoms.set_field(
        {{.name = "structure", .components = {Range()}, .categories = structure_kinds}, std::move(kinds)});
}

/// The mean of the steps' evidence. A step that has other atoms has no say.
std::vector<float> mean_share(const ParticleSet& atoms, std::span<const GeometryPtr> steps,
                              Structure structure) {
    std::vector<float> sums(atoms.points.size());
    float count = 0;
    for (const GeometryPtr& step : steps) {
        const Field* shares = step->common().find_field(share_field(structure));
        const auto& other = step->as<ParticleSet>();
        if (shares == nullptr || shares->values.size() != sums.size() ||
            (other.tracking == Tracking::by_id && !same_items(other.ids, atoms.ids)))
            continue;
        for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += shares->values[i];
        ++count;
    }
    for (float& sum : sums) sum /= count;
    return sums;
}

}  // namespace

ParticleSet with_structure_evidence(ParticleSet atoms) {
    std::vector<float> kinds(atoms.points.size(), other);
    const std::vector<BackboneSegment> segments = backbone_segments_of(atoms);
    for (const BackboneSegment& segment : segments) {
        for (const BackboneResidue& link : segment)
            link.residue.for_each_atom([&](std::uint32_t atom) { kinds[atom] = nucleic; });
    }
    std::vector<float> helices(kinds.size());
    std::vector<float> sheets(kinds.size());
    Protein protein(atoms, segments);
    for (const double leniency : {1, 0}) {
        protein.assign(leniency);
        const float share = leniency > 0 ? 0.5F : 1;
        for (const AminoAcid& acid : protein.acids) {
            acid.link.residue.for_each_atom([&](std::uint32_t atom) {
                kinds[atom] = acid.structure;
                if (acid.structure != coil) (acid.structure == helix ? helices : sheets)[atom] = share;
            });
        }
    }
    atoms.set_field(Field::of(share_field(helix), std::move(helices)));
    atoms.set_field(Field::of(share_field(sheet), std::move(sheets)));
    set_structure(atoms, std::move(kinds));
    return atoms;
}

ParticleSet with_secondary_structure(ParticleSet atoms, std::span<const GeometryPtr> nearby_steps) {
    std::vector<float> kinds = atoms.find_field("structure")->values.to_vector();
    std::vector<float> helices = mean_share(atoms, nearby_steps, helix);
    std::vector<float> sheets = mean_share(atoms, nearby_steps, sheet);
    for (std::size_t i = 0; i < kinds.size(); ++i) {
        const Structure likelier = helices[i] >= sheets[i] ? helix : sheet;
        if (kinds[i] < float{nucleic}) kinds[i] = std::max(helices[i], sheets[i]) > 0.501F ? likelier : coil;
        helices[i] = kinds[i] == float{helix} ? 1 : 0;
        sheets[i] = kinds[i] == float{sheet} ? 1 : 0;
    }
    atoms.set_field(Field::of(share_field(helix), std::move(helices)));
    atoms.set_field(Field::of(share_field(sheet), std::move(sheets)));
    set_structure(atoms, std::move(kinds));
    return atoms;
}

}  // namespace oscar::geometry
