#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "formats/steps/data_source.hpp"
#include "geometry/chemistry/placement.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/particles/particles.hpp"

namespace oscar::liaisons {
namespace {

std::size_t count_in(const ParticleSet& atoms, const char* selection) {
    return geometry::Selection::parse(selection).indices_in(atoms).size();
}

/// Whether the box is plainly the simulation's, and not a crystal's unit cell or a placeholder.
bool fills_box(const ParticleSet& atoms) {
    if (!atoms.cell) return false;
    const Bounds box = atoms.cell->bounds();
    const Bounds own = atoms.bounds();
    return glm::distance(box.centre(), own.centre()) < box.radius() && own.radius() < 1.5 * box.radius() &&
           own.radius() > 0.3 * box.radius();
}

/// Whether the atoms form many small molecules, rather than one periodic network.
bool are_small_molecules(const ParticleSet& atoms) {
    constexpr std::size_t max_molecule_size = 300;
    const SharedArray<std::uint32_t> molecules = geometry::with_whole_molecules(atoms).molecules;
    std::vector<std::size_t> sizes(atoms.points.size());
    for (std::size_t i = 0; !molecules.empty() && i < sizes.size(); ++i) ++sizes[molecules[i]];
    const std::size_t largest_found = *std::max_element(sizes.begin(), sizes.end());
    return largest_found > 1 && largest_found <= max_molecule_size && 2 * largest_found < sizes.size();
}

bool is_small_solute(const ParticleSet& atoms) {
    const std::size_t solute = count_in(atoms, "not water and not ion");
    return solute > 0 && solute < 500 && count_in(atoms, "water") > 3 * solute;
}

/// Adds a camera that is dollied in, since a molecule leaves the corners of its bounding box empty.
void add_close_camera(Starter& script, const ParticleSet& molecule, const char* actor) {
    const Bounds bounds = molecule.bounds();
    double bounding_radius = 0;
    for (std::size_t i = 0; i < molecule.points.size(); ++i)
        bounding_radius = std::max(bounding_radius, glm::distance(molecule.position(i), bounds.centre()));
    const double closer =
        bounding_radius > 0 ? std::clamp(0.9 * bounds.radius() / bounding_radius, 1.0, 1.35) : 1;
    const Vec3 size = bounds.high - bounds.low;
    script.lines.push_back(fmt::format("CAMERA new: eye frame: {}{} dolly: {:.3g};", actor,
                                       size.z > 1.3 * std::max(size.x, size.y) ? " azimuth: 60" : "",
                                       closer));
}

/// Whether there are more lipids than a crystal's few.
bool has_membrane(const ParticleSet& atoms) {
    constexpr std::size_t min_lipid_atoms = 500;
    const std::size_t lipid_atoms = count_in(atoms, "lipid");
    return lipid_atoms >= min_lipid_atoms && 4 * lipid_atoms > count_in(atoms, "protein or nucleic");
}

/// A membrane nearly always lies in the plane of x and y, and is best seen from a little above its edge.
void add_membrane_camera(Starter& script, const std::string& actors) {
    script.up = 'z';
    script.lines.push_back(
        fmt::format(R"(CAMERA new: eye frame: {} from: "front" azimuth: 20 elevation: 12;)", actors));
}

void show_membrane(Starter& script, const ParticleSet& atoms) {
    script.comments.emplace_back("Water and ions are left out; `select= \"all\"` shows them.");
    script.settings = R"(select= "not water and not ion")";
    if (PeriodicBoundaries(atoms.cell).is_periodic()) script.settings += R"( center_on= "lipid")";
    script.lines.emplace_back("ACTOR new: body modeler= atoms;");
    add_membrane_camera(script, "body");
}

/// The tails would hide the protein, so they are faint.
void add_lipids_round_polymer(Starter& script, const ParticleSet& atoms, bool has_elements) {
    constexpr const char* phosphates = "lipid and name P P? P??";
    script.lines.push_back(fmt::format(R"(PARTICLES new: lipids of= atoms select= "{}"{};)",
                                       has_elements ? "lipid and not hydrogen" : "lipid",
                                       has_elements ? R"( style= "sticks")" : " radius_scale= 0.5"));
    script.lines.emplace_back(R"(ACTOR new: membrane modeler= lipids color= "#b9b2a0" opacity= 0.12;)");
    if (count_in(atoms, phosphates) == 0) return;
    script.lines.push_back(
        fmt::format(R"(PARTICLES new: phosphates of= atoms select= "{}" radius_scale= 0.7;)", phosphates));
    script.lines.emplace_back(R"(ACTOR new: heads modeler= phosphates color= "#c9a66b";)");
}

void show_polymer(Starter& script, const ParticleSet& atoms, bool moves, bool has_chains, bool has_elements) {
    const bool in_membrane = has_membrane(atoms);
    const bool has_protein = count_in(atoms, "protein") > 0;
    const bool has_nucleic = count_in(atoms, "nucleic") > 0;
    const std::string polymer =
        has_protein && has_nucleic ? "protein or nucleic" : (has_protein ? "protein" : "nucleic");
    script.settings = fmt::format("select= \"{}\" style= \"cartoon\"", polymer);
    if (moves && !in_membrane) {
        script.comments.emplace_back("`fit=` makes molecules whole, and takes out their drift and tumbling.");
        script.settings += fmt::format(" fit= \"{}\"", polymer);
    } else if (PeriodicBoundaries(atoms.cell).is_periodic()) {
        script.settings += fmt::format(" center_on= \"{}\"", polymer);
    }
    script.lines.emplace_back("ACTOR new: molecule modeler= atoms;");
    if (has_chains || has_protein) script.lines.emplace_back("LEGEND new: key;");
    // In a simulation, what is not polymer is mostly solvent and salt.
    const bool has_few_lipids = !in_membrane && count_in(atoms, "lipid") > 0;
    const std::string others =
        std::string("ligand") + (moves || in_membrane ? "" : " or ion") + (has_few_lipids ? " or lipid" : "");
    const std::size_t other_atoms = count_in(atoms, others.c_str());
    const bool shows_others =
        other_atoms > 0 && other_atoms < std::max<std::size_t>(count_in(atoms, polymer.c_str()) / 2, 100);
    if (shows_others) {
        script.lines.push_back(
            fmt::format("PARTICLES new: others of= atoms select= \"{}\" style= \"ball_and_stick\";", others));
        script.lines.emplace_back("ACTOR new: ligands modeler= others;");
    }
    const std::size_t hidden = atoms.points.size() - count_in(atoms, polymer.c_str()) -
                               (shows_others ? other_atoms : 0) -
                               (in_membrane ? count_in(atoms, "lipid") : 0);
    if (in_membrane) {
        add_lipids_round_polymer(script, atoms, has_elements);
        add_membrane_camera(script, "(molecule, membrane)");
    } else {
        add_close_camera(
            script, geometry::only_particles(atoms, geometry::Selection::parse(polymer).indices_in(atoms)),
            shows_others ? "(molecule, ligands)" : "molecule");
    }
    if (hidden > 0)
        script.lines.push_back(
            fmt::format("-- Not shown: {}, such as water. More PARTICLES with `of= atoms` can select them.",
                        counted(hidden, "other atom")));
}

}  // namespace

formats::Inspection Particles::inspect() const {
    std::vector<FieldInfo> labels;
    if (const Summary* names = topology_summary())
        std::copy_if(names->field_infos.begin(), names->field_infos.end(), std::back_inserter(labels),
                     geometry::is_static_field);
    return inspect_step("particles", labels);
}

Starter Particles::starter() const {
    constexpr std::size_t min_polymer_atoms = 60;
    constexpr std::size_t max_atoms_for_sticks = 1500;
    Starter script{.name = "atoms"};
    script.add_field_list_comment(field_names(), "`color_by=`, `size_by=` and `select=`");
    const bool has_residues = find_field("resname", false).has_value();
    std::vector<SelectionText> needed;
    if (has_residues) needed.push_back({{"protein"}});
    bool suits_sticks = is_molecular() && first_summary().points <= max_atoms_for_sticks;
    const auto first_step = [&] {
        Recipe recipe = recipe_of_all(needed, {}, suits_sticks);
        recipe.run()->time = known_times()[data().first_nonempty_step()];
        return shared_as<ParticleSet>(store().build(recipe));
    };
    std::shared_ptr<const ParticleSet> first;
    try {
        first = first_step();
    } catch (const Error& error) {
        // Elements in reduced units are too close together to have bonds.
        if (error.kind != Error::Kind::plain || !std::exchange(suits_sticks, false)) throw;
        first = first_step();
    }
    const bool moves = is_open() || known_times().size() > 1;

    const bool is_polymer = has_residues && count_in(*first, "protein or nucleic") >= min_polymer_atoms;
    if (is_polymer) {
        show_polymer(script, *first, moves,
                     find_field("chain", false).value_or(FieldInfo()).categories.size() > 1, is_molecular());
    } else if (has_residues && has_membrane(*first)) {
        show_membrane(script, *first);
    } else if (has_residues && is_molecular() && is_small_solute(*first)) {
        script.comments.emplace_back("The water is left out; `select= \"all\"` shows it.");
        script.settings =
            R"(select= "not water and not ion" style= "ball_and_stick" center_on= "not water and not ion")";
        script.lines.emplace_back("ACTOR new: body modeler= atoms;");
    } else {
        std::vector<std::string> settings;
        const bool has_box = fills_box(*first);
        // In a metal, each atom would have a dozen sticks.
        if (suits_sticks && first->bonds && !first->bonds->empty() &&
            first->bonds->size() < 5 * first->points.size() / 2)
            settings.emplace_back("style= \"ball_and_stick\"");
        if (suits_sticks && has_box && are_small_molecules(*first)) settings.emplace_back("whole= true");
        if (has_box) settings.emplace_back("box= true");
        script.settings = joined(settings, " ");
        if (!is_molecular() && find_field("type", false) && !find_field("element", false))
            script.comments.emplace_back(
                "If the types are elements, `elements= (\"Cu\", \"O\")` gives them their colours and sizes.");
        script.lines.emplace_back("ACTOR new: body modeler= atoms;");
        // A layer in the plane of x and y is seen from the front.
        const Vec3 size = first->bounds().high - first->bounds().low;
        if (suits_sticks && !has_box && !is_open()) {
            add_close_camera(script, *first, "body");
        } else if (size.z > 0.02 * std::max(size.x, size.y)) {
            script.up = 'z';
        } else {
            script.lines.emplace_back("CAMERA new: eye position= (0, 0, 1) frame: body;");
        }
    }
    if (const auto key = is_polymer ? std::nullopt : color_key(false);
        key && key->kinds.size() > 1 && !is_open())
        script.lines.emplace_back("LEGEND new: key;");
    if (!script.play(*this, time_unit())) script.add_orbit();
    return script;
}

}  // namespace oscar::liaisons
