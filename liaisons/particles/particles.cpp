#include "liaisons/particles/particles.hpp"

#include <fmt/core.h>

#include <ranges>

#include "base/text.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/particles/particle_files.hpp"
#include "geometry/chemistry/bonds.hpp"
#include "geometry/chemistry/elements.hpp"
#include "geometry/chemistry/residues.hpp"
#include "geometry/chemistry/secondary_structure.hpp"
#include "geometry/particles/particle_operations.hpp"
#include "geometry/particles/particles.hpp"
#include "geometry/selection/selection.hpp"
#include "geometry/store/geometry_store.hpp"

namespace oscar::inline director {

std::optional<liaisons::SelectionText> Convert<liaisons::SelectionText>::from(const Value& value) {
    const std::optional<LocatedText> word = Convert<LocatedText>::from(value);
    if (word) geometry::Selection::parse(word->text);
    return word ? std::optional(liaisons::SelectionText{*word}) : std::nullopt;
}

Value Convert<liaisons::SelectionText>::to(Heap& heap, const liaisons::SelectionText& item) {
    return to_value(heap, item.word);
}

std::optional<liaisons::FitReference> Convert<liaisons::FitReference>::from(const Value& value) {
    if (const auto file = value.is(Type::text) ? Convert<FileName>::from(value) : std::nullopt)
        return liaisons::FitReference{0, *file};
    const auto step = Convert<int>::from(value);
    return step ? std::optional(liaisons::FitReference{*step}) : std::nullopt;
}

Value Convert<liaisons::FitReference>::to(Heap& heap, const liaisons::FitReference& item) {
    return item.file.path.empty() ? to_value(heap, item.step) : to_value(heap, item.file);
}

}  // namespace oscar::inline director

namespace oscar::liaisons {

const formats::Format& Particles::format() const {
    return formats::particle_format;
}

DataName Particles::open(const DataName& data) {
    if (data.stream != 0) return DataModeler::open(data);
    const formats::ParticleFiles files = formats::classify_particle_files(data.files);
    DataName run = DataModeler::open({files.trajectory});
    if (steps_of(run).format_name() == "PSF")
        throw Error("a PSF holds no positions")
            .in_file(run.files[0])
            .hint("give it as the `topology=` of a DCD or an XTC");
    const DataName listed = files.topology.empty() ? DataName() : DataName{{files.topology}};
    check_topology(run, listed);
    listed_topology_.set(listed);

    return run;
}

std::optional<classes::LogClock> Particles::log_clock() const {
    const DataName& name = data_name();
    if (name.stream != 0 || data().format_name() != formats::particle_table_format) return std::nullopt;
    auto& [known_for, origin] = root_particles().clock_origin_;
    if (known_for != name) {
        origin = formats::particle_table_origin(files_of(name)(0).value());
        known_for = name;
    }
    return origin ? std::optional(classes::LogClock{origin}) : std::nullopt;
}

void Particles::check_topology(const DataName& run, const DataName& names) const {
    if (names.is_empty()) return;
    const std::uint64_t named = steps_of(names).summary(0, 0).points;
    if (run.is_empty() || run.stream != 0) return;
    formats::DataSource& steps = steps_of(run);
    const std::uint64_t count =
        steps.summary(steps.first_nonempty_step(), steps.first_nonempty_step()).points;
    if (count == named) return;
    throw Error(fmt::format("the topology `{}` has {}, but `{}` has {}", names.files[0],
                            counted(named, "atom"), run.files[0], count))
        .hint("the topology must list just the atoms that the trajectory holds, in the same order");
}

void Particles::set_topology(const std::optional<FileName>& given) {
    if (given) formats::refuse_other_kinds(given->path, "PARTICLES");
    if (given) check_topology(has_data() ? data_name() : DataName(), {{given->path}});
    topology.set(given);
}

void Particles::set_elements(const std::vector<std::string>& symbols) {
    for (const std::string& symbol : symbols) {
        if (geometry::element_named(symbol) == 0 && symbol != "X")
            throw Error(fmt::format("\"{}\" is no element's symbol", symbol)).hint("\"X\" stands for none");
    }
    elements.set(symbols);
}

DataName Particles::topology_name() const {
    const std::optional<FileName>& given = root_particles().topology();
    return given ? DataName{{given->path}} : root_particles().listed_topology_();
}

const Summary* Particles::topology_summary() const {
    const DataName names = topology_name();
    return names.is_empty() ? nullptr : &steps_of(names).summary(0, 0);
}

std::optional<FieldInfo> Particles::find_field(const std::string& name, bool in_whole_run) const {
    if (name == "element" && !root_particles().elements().empty()) {
        Summary given{.field_infos = {{.name = name, .components = {Range()}}}};
        for (const std::string& symbol : root_particles().elements())
            given.field_infos[0].categories.push_back(geometry::symbol_of(geometry::element_named(symbol)));
        Summary sorted;
        sorted.add(given);
        return sorted.field_infos[0];
    }
    const Summary* names = topology_summary();
    if (const FieldInfo* named = names != nullptr ? names->find_field(name) : nullptr;
        named != nullptr && geometry::is_static_field(*named))
        return *named;
    if (name == "structure" && find_field("resname", false))
        return FieldInfo{.name = name, .components = {Range()}, .categories = geometry::structure_kinds};
    // A molecular file's labels are those of its first step.
    const bool is_label = name == "chain" || name == "resname" || name == "resid";
    return DataModeler::find_field(name, in_whole_run && !is_label);
}

std::vector<std::string> Particles::field_names() const {
    std::vector<std::string> names = DataModeler::field_names();
    std::vector<std::string> others;
    if (const Summary* named = topology_summary()) {
        for (const FieldInfo& field : named->field_infos) others.push_back(field.name);
    }
    others.insert(others.end(), {"element", "structure"});
    for (const std::string& other : others) {
        if (std::find(names.begin(), names.end(), other) == names.end() && find_field(other, false))
            names.push_back(other);
    }
    return names;
}

bool Particles::is_molecular() const {
    constexpr double min_atom_spacing = 1.15;  // angstroms for each atom; diamond has 1.8
    const std::optional<FieldInfo> field = find_field("element", false);
    if (!field || !geometry::names_elements(*field)) return false;
    const Summary& first = first_summary();
    const Vec3 size = first.bounds.high - first.bounds.low + 1.0;
    return first.points < 10 ||
           size.x * size.y * size.z > std::pow(min_atom_spacing, 3) * static_cast<double>(first.points);
}

bool Particles::has_bonds_of_first_step() const {
    const Bonding usual = find_field("resname", false) ? Bonding::first_step : Bonding::each_step;
    return bonds_from().value_or(root_particles().bonds_from().value_or(usual)) == Bonding::first_step;
}

void Particles::add_cohesion(Recipe& recipe) const {
    RunSource& run = *recipe.run();
    if ((!run.blends_steps && run.smoothing == 0) || (data_name().stream == 0 && known_times().size() < 2))
        return;
    Cohesion& cohesion = run.cohesion;
    cohesion.has_elements = is_molecular();
    cohesion.bond_length = chosen_bond_length().value_or(0);
    const auto finds_bonds = [](const Operation& one) { return one.is<geometry::FindBondsOp>(); };
    if (std::ranges::any_of(run.preparation.operations, finds_bonds)) {
        cohesion.bonds = Cohesion::Bonds::as_prepared;
        return;
    }
    const bool has_molecules =
        cohesion.has_elements
            ? std::ranges::any_of(field_named({"element"}).categories, geometry::is_nonmetal)
            : find_field("mol", false) || find_field("resid", false);
    if (!has_molecules && cohesion.bond_length == 0) return;
    const bool are_lasting =
        has_bonds_of_first_step() || (!cohesion.has_elements && cohesion.bond_length == 0);
    cohesion.bonds = are_lasting ? Cohesion::Bonds::of_first_step : Cohesion::Bonds::of_each_step;
    for (const auto& fields : {geometry::bond_fields, geometry::residue_fields}) {
        for (const std::string& field : fields) add_wanted_field(recipe, field);
    }
    if (!cohesion.has_elements) add_wanted_field(recipe, "mol");
}

void Particles::add_position_operations(Recipe& recipe, bool needs_bonds,
                                        std::vector<std::string>& named) const {
    const Particles& run = root_particles();
    std::vector<Operation>& operations = recipe.run()->preparation.operations;
    const auto add = [&](Operation operation, const std::vector<std::string>& fields) {
        operations.push_back(std::move(operation));
        for (const std::string& field : fields) add_wanted_field(recipe, field);
    };
    if (!run.elements().empty())
        add(geometry::NameElementsOp{run.elements()}, {field_named({"type", made_at()}).name});
    if (run.unwrap()) add(geometry::UnwrapOp(), {"image"});
    const std::optional<SelectionText>& centred_selection = run.center_on() ? run.center_on() : run.fit();
    const bool is_whole = run.whole() || centred_selection;
    const std::optional<double> max_bond_length = chosen_bond_length();
    if (needs_bonds || (is_whole && (max_bond_length || is_molecular()))) {
        add(geometry::FindBondsOp{.max_length = max_bond_length.value_or(0),
                                  .from_first_step = has_bonds_of_first_step()},
            geometry::bond_fields);
    }
    if (is_whole) add(geometry::WholeMoleculesOp(), {"mol"});
    const auto add_selecting = [&](Operation operation, const SelectionText& selection) {
        require_fields_of(recipe, operations, selection, named);
        if (geometry::any_reads_time(operations))
            throw Error("the selection of `center_on=` or `fit=` cannot read the time")
                .at(selection.word.span);
        operations.push_back(std::move(operation));
    };
    if (centred_selection)
        add_selecting(geometry::CentreOp{.selection = centred_selection->word.text,
                                         .moves_atoms = run.center_on().has_value()},
                      *centred_selection);
    if (run.fit()) add_selecting(geometry::FitOp{run.fit()->word.text}, *run.fit());
    if (!is_whole && !needs_bonds) return;
    for (const std::string& field : geometry::residue_fields) add_wanted_field(recipe, field);
}

Recipe Particles::recipe_of_all(const std::vector<SelectionText>& selections,
                                const std::vector<LocatedText>& fields, bool needs_bonds) const {
    const Particles& run = root_particles();
    Recipe recipe = DataModeler::base_recipe();

    recipe.run()->smoothing = run.smooth();
    Preparation& preparation = recipe.run()->preparation;
    preparation.topology = topology_name();
    preparation.first_step = data().first_nonempty_step();
    preparation.reference_step = preparation.first_step;
    if (const FitReference& model = run.reference(); run.fit() && run.reference.is_set()) {
        if (!model.file.path.empty()) preparation.reference = {{model.file.path}};
        preparation.reference_step = model.file.path.empty() ? resolve_step(model.step) : 0;
        if (!preparation.reference.is_empty()) steps_of(preparation.reference);  // for its errors
    }

    std::vector<std::string> named;
    for (const SelectionText& selection : selections)
        require_fields_of(recipe, recipe.operations, selection, named);
    for (const LocatedText& name : fields) {
        require_field(recipe, recipe.operations, name);
        named.push_back(name.text);
    }
    add_position_operations(recipe, needs_bonds, named);

    if (std::ranges::count(named, "structure") > 0) {
        // After molecules are whole, but before anything selects by it.
        const auto is_selecting = [](const Operation& one) {
            return one.is<geometry::CentreOp>() || one.is<geometry::FitOp>();
        };
        preparation.operations.insert(
            std::find_if(preparation.operations.begin(), preparation.operations.end(), is_selecting),
            {geometry::StructureEvidenceOp(), geometry::SecondaryStructureOp()});
        for (const std::string& field : geometry::residue_fields) add_wanted_field(recipe, field);
    }
    add_cohesion(recipe);
    // A stream must have brought the later steps that this moment reads.
    const std::size_t reach = recipe.run()->smoothing + geometry::reach_of(preparation.operations);
    for (const std::size_t last = data().moment(recipe.run()->time).step + 1 + reach;
         reach > 0 && data().times().size() <= last && pull();) {
    }
    return recipe;
}

const std::optional<SelectionText>& Particles::selection() const {
    const std::vector<const DataModeler*> links = chain();
    for (const DataModeler* link : std::views::reverse(links)) {
        const auto& own = static_cast<const Particles*>(link)->select;
        if (own() || own.is_set()) return own();
    }
    return select();
}

Recipe Particles::recipe_of_selected(const std::vector<LocatedText>& fields, bool needs_bonds) const {
    const std::optional<SelectionText>& chosen = selection();
    Recipe recipe =
        recipe_of_all(chosen ? std::vector{*chosen} : std::vector<SelectionText>(), fields, needs_bonds);
    if (chosen) recipe.operations.emplace_back(geometry::SelectOp{chosen->word.text});
    return recipe;
}

Recipe Particles::base_recipe() const {
    return recipe_of_selected({}, false);
}

std::shared_ptr<const ParticleSet> Particles::atoms(const std::vector<SelectionText>& selections,
                                                    const std::vector<LocatedText>& fields) const {
    return shared_as<ParticleSet>(store().build(recipe_of_all(selections, fields, false)));
}

}  // namespace oscar::liaisons
