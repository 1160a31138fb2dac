#pragma once

// PARTICLES: atoms or other particles over time. Data and positions are handled in particles.cpp, appearance
// in particles_appearance.cpp, script queries in particles_queries.cpp, formulas in particles_formulas.cpp,
// and the starter script in particles_starter.cpp.

#include "classes/formula/quantity_compiler.hpp"
#include "liaisons/common/data_modeler.hpp"

namespace oscar::liaisons {

enum class ParticleStyle : std::uint8_t { spheres, ball_and_stick, sticks, surface, cartoon, none, dots };
inline std::vector<std::string> names_of(ParticleStyle /*tag*/) {
    return {"spheres", "ball_and_stick", "sticks", "surface", "cartoon", "none", "dots"};
}

enum class Bonding : std::uint8_t { first_step, each_step };
inline std::vector<std::string> names_of(Bonding /*tag*/) {
    return {"first_step", "each_step"};
}

/// The text of a selection, which is known to be well formed.
struct SelectionText {
    LocatedText word;
    bool operator==(const SelectionText&) const = default;
};

/// What a run is fitted to: one of its steps, or a file.
struct FitReference {
    int step = 0;
    FileName file;
    bool operator==(const FitReference&) const = default;
};

}  // namespace oscar::liaisons

namespace oscar::inline director {

OSCAR_CONVERTIBLE(liaisons::SelectionText, "a selection");
OSCAR_CONVERTIBLE(liaisons::FitReference, "a step's number or a file's name");

}  // namespace oscar::inline director

namespace oscar::liaisons {

class Particles final : public DataModeler {
public:
    static constexpr const char* class_name = "PARTICLES";

    std::vector<std::string> field_names() const override;
    std::optional<classes::ColorKey> color_key(bool actor_has_color) const override;
    void fill_instance(Instance& instance, bool actor_has_color) const override;
    std::vector<Instance> extra_instances(const Instance& main, bool actor_has_color) const override;

    std::optional<classes::LogClock> log_clock() const override;
    formats::Inspection inspect() const override;
    Starter starter() const override;
    Bounds extent() const override;
    Bounds scene_bounds() const override;
    Bounds first_step_bounds() const override;

    /// All the atoms now, with the fields that `selections` and `fields` need.
    std::shared_ptr<const ParticleSet> atoms(const std::vector<SelectionText>& selections,
                                             const std::vector<LocatedText>& fields = {}) const;
    /// `select` or, unless that is set, the selection of the PARTICLES that this is `of=`.
    const std::optional<SelectionText>& selection() const;
    /// Whether the particles have elements, and a spacing that is plausible in angstroms.
    bool is_molecular() const;

    void set_topology(const std::optional<FileName>& given);

    void set_elements(const std::vector<std::string>& symbols);
    void set_radius(std::optional<double> given) { radius.set(given); }
    /// The radius that was set, or else the largest that is drawn.
    std::optional<double> drawn_radius() const;
    void set_style(ParticleStyle given) { style.set(given); }
    /// The style that was set, or else dots for a bare cloud of points and spheres for the rest.
    ParticleStyle drawn_style() const;

    // With `of=`, this group of slots is read from the root. Only the two for bonds can be overridden.
    Slot<std::optional<FileName>> topology;
    Slot<std::vector<std::string>> elements;
    Slot<bool> unwrap;
    Slot<bool> whole;
    Slot<std::optional<SelectionText>> center_on;
    Slot<std::optional<SelectionText>> fit;
    Slot<FitReference> reference;
    Slot<int> smooth;
    Slot<std::optional<double>> bond_length;
    Slot<std::optional<Bonding>> bonds_from;

    Slot<std::optional<SelectionText>> select;
    Slot<ParticleStyle> style;
    Slot<std::optional<double>> radius;
    Slot<double> radius_scale{1};
    Slot<std::optional<double>> dot_size;
    Slot<std::optional<LocatedText>> size_by;
    Slot<std::optional<Range>> size_range;
    Slot<std::optional<Range>> radius_range;
    Slot<std::optional<double>> stick_radius;
    Slot<std::optional<double>> probe_radius;
    Slot<std::optional<LocatedText>> arrows;
    Slot<std::optional<double>> arrow_scale;
    Slot<std::optional<double>> arrow_radius;
    Slot<std::optional<Color>> arrow_color;
    Slot<bool> box;
    Slot<Color> box_color{Color{Vec3(0.42, 0.46, 0.52)}};
    Slot<double> box_width{2};

private:
    /// An operation that gives the particles their radii, and the largest of those.
    struct Sizing {
        Operation operation;
        double largest;
        std::optional<LocatedText> field;  ///< The field that the operation reads, if any.
    };

    const formats::Format& format() const override;
    DataName open(const DataName& data) override;

    Recipe base_recipe() const override;
    std::optional<FieldInfo> find_field(const std::string& name, bool in_whole_run) const override;
    /// The word may be a formula too.
    FieldInfo field_named(const LocatedText& name, bool in_whole_run = false) const override;
    /// Compiles the word as a formula. Returns nothing for a field's name, or what seems to be a misspelt
    /// one.
    std::optional<classes::CompiledQuantity> formula_named(const LocatedText& word) const;
    /// Makes the recipe read a field. For a formula it reads the formula's inputs, and adds to `operations`
    /// one that stores the result in a field named by the formula's text.
    void require_field(Recipe& recipe, std::vector<Operation>& operations, const LocatedText& name) const;
    /// Calls `require_field` for each field that a selection names, and appends their names to `named`.
    void require_fields_of(Recipe& recipe, std::vector<Operation>& operations, const SelectionText& selection,
                           std::vector<std::string>& named) const;

    /// The PARTICLES that has the file: this one, unless it is `of=` another.
    const Particles& root_particles() const { return static_cast<const Particles&>(root()); }
    DataName topology_name() const;
    /// Null if there is no topology.
    const Summary* topology_summary() const;
    void check_topology(const DataName& run, const DataName& names) const;
    /// The recipe of all the atoms now, with the fields that `selections` and `fields` need.
    Recipe recipe_of_all(const std::vector<SelectionText>& selections, const std::vector<LocatedText>& fields,
                         bool needs_bonds) const;
    /// Adds the operations that unwrap, bond, centre and fit. The fields that they select by are added to
    /// `named`.
    void add_position_operations(Recipe& recipe, bool needs_bonds, std::vector<std::string>& named) const;
    /// Says how the atoms hang together between steps, and has the recipe read the fields that tell.
    void add_cohesion(Recipe& recipe) const;
    std::optional<double> chosen_bond_length() const {
        return bond_length() ? bond_length() : root_particles().bond_length();
    }
    bool has_bonds_of_first_step() const;
    /// The recipe of the atoms that `selection` matches.
    Recipe recipe_of_selected(const std::vector<LocatedText>& fields, bool needs_bonds) const;

    bool has_sticks() const {
        return style() == ParticleStyle::sticks || style() == ParticleStyle::ball_and_stick;
    }
    /// The typical distance between neighbours.
    double spacing() const;
    double drawn_stick_radius() const;
    Sizing sizing() const;
    double arrow_factor(const LocatedText& field) const;
    /// How far the drawn geometry extends beyond the particles' centres.
    double margin() const;
    std::optional<LocatedText> color_field(bool actor_has_color) const;
    std::vector<std::string> elements_in_run(const LocatedText& field) const;
    Recipe recipe_of_kinds(Recipe drawn) const override;
    bool sample_tells_kinds(const std::string& field) const override;
    void add_particle_colors(Instance& instance, const LocatedText& field) const;

    Slot<DataName> listed_topology_;  ///< A topology that was listed in `file=`.
    mutable std::pair<DataName, std::optional<long double>> clock_origin_;  ///< And the data that it is of.
};

}  // namespace oscar::liaisons
