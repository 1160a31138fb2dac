#pragma once

// FIELD: a mesh with fields. One that is `of=` another applies its operation to that mesh, and then warps it.
// Recipes are built in field.cpp, gradients in field_derivatives.cpp, appearance in field_appearance.cpp,
// colour ranges in field_range.cpp, script queries in field_queries.cpp, and the starter script in
// field_starter.cpp.

#include <map>

#include "classes/cues/animation.hpp"
#include "classes/formula/quantity_compiler.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/common/data_modeler.hpp"

namespace oscar::geometry {
struct Reflection;
}

namespace oscar::liaisons {

enum class EdgeStyle : std::uint8_t { none, feature, all };
inline std::vector<std::string> names_of(EdgeStyle /*tag*/) {
    return {"none", "feature", "all"};
}

class FieldModeler : public DataModeler, public classes::DestinationObserver {
public:
    static constexpr const char* class_name = "FIELD";

    void fill_instance(Instance& instance, bool actor_has_color) const override;
    std::vector<Instance> extra_instances(const Instance& main, bool actor_has_color) const override;
    Bounds extent() const override { return point_bounds(); }
    Bounds scene_bounds() const override;
    Bounds first_step_bounds() const override;
    std::optional<classes::ColorKey> color_key(bool actor_has_color) const override;
    formats::Inspection inspect() const override { return inspect_step("field"); }
    Starter starter() const override;
    std::vector<std::string> field_names() const override;
    std::vector<std::string> part_names() const override;
    void expect_value(const std::string& slot, const Value& value) override;

    /// The recipe of its mesh now, with the quantity as the first field.
    Recipe recipe_of(const LocatedText& quantity, bool is_warped) const;
    std::shared_ptr<const CellMesh> mesh_with(const LocatedText& quantity, bool is_warped) const {
        return shared_as<CellMesh>(store().build(recipe_of(quantity, is_warped)));
    }
    std::shared_ptr<const CellMesh> mesh() const { return shared_as<CellMesh>(store().build(base_recipe())); }
    virtual GeometryPtr skin() const;
    /// The quantity's range at each step, before this modeler's own warp.
    std::shared_ptr<const geometry::GeometryStore::Survey> survey_of(const LocatedText& quantity) const;
    Recipe recipe_at(const LocatedText& quantity, std::size_t step) const;

    /// The warp's scale, before it is multiplied by the sine of `phase`.
    double drawn_warp_scale() const;
    void set_warp_scale(double scale);
    void set_factor(const LocatedText& field, double factor);
    void set_unit(const LocatedText& field, const std::string& unit);
    std::string unit_of(const LocatedText& quantity) const;

    Slot<std::optional<LocatedText>> alive_by;
    Slot<std::optional<LocatedText>> warp_by;
    Slot<double> warp_scale{1};
    Slot<std::optional<double>> warp_share;
    Slot<double> phase{90};
    Slot<bool> ghost;
    Slot<bool> surface{true};
    Slot<EdgeStyle> edges;
    Slot<Color> edge_color{Color{Vec3(0.13, 0.15, 0.18)}};
    Slot<std::optional<double>> edge_radius;
    Slot<std::optional<double>> edge_width;
    Slot<std::optional<double>> radius;
    Slot<std::optional<double>> line_width;
    Slot<std::optional<double>> dot_size;
    Slot<double> crease_angle{40};
    bool will_swing = false;

protected:
    /// What is known of a modeler's mesh without building it.
    struct MeshSummary {
        Bounds bounds;            ///< The first step's bounds, with no warp.
        unsigned dimensions = 0;  ///< A bit for each cell dimension present. See Connectivity.
    };

    // Hooks for subclasses, each of which is one operation.
    virtual void add_operation(Recipe& /*recipe*/) const {}
    virtual void update_summary(MeshSummary& /*outline*/) const {}
    /// The bounds of the result over the scene, given `before`, the bounds of the input.
    virtual Bounds output_bounds(const Bounds& before) const { return before; }
    /// Whether the operation averages cell values onto points.
    virtual bool averages_cell_values() const { return false; }
    /// The quantity that the operation differentiates, if any.
    virtual std::optional<LocatedText> differentiated_quantity() const { return std::nullopt; }
    /// Whether the result is made of the input's cells, whole or cut, with their fields and no others.
    virtual bool keeps_cells() const { return true; }
    /// The normal of the plane in which the operation slices, or 0.
    virtual Vec3 slice_normal() const { return Vec3(0); }
    /// Whether the quantity has one value all over the result.
    virtual bool levels_out(const LocatedText& /*quantity*/) const { return false; }
    /// The most steps at which the operation is worth applying just to find a colour range.
    virtual std::size_t max_surveyed_steps() const { return ~std::size_t{0}; }

    /// The operation of a modeler that has a `differentiated_quantity`.
    void add_derivatives(Recipe& recipe) const;
    /// Says how each of its fields changes in the mirror. The fields of gradients follow from `stated`, which
    /// is called with the guesses. Returns the gradient's modeler for which that cannot be told, or null.
    const FieldModeler* find_parities(geometry::Reflection& mirror,
                                      const std::function<void(geometry::Reflection&)>& stated) const;
    /// Takes the gradient of the modeler that this one is `of=` anew, on the result of the recipe.
    void differentiate_again(const FieldModeler& gradient, Recipe& recipe) const;
    /// The span of its input's first step along a direction.
    Range input_span(const Vec3& direction) const;
    /// Adds the operation that turns its lines and points into drawable geometry. `thickness` multiplies
    /// their radius, or their width in pixels.
    virtual void add_lines_and_points(Instance& instance, double thickness) const;
    bool root_is_lattice() const;
    Recipe base_recipe() const override;
    MeshSummary input_summary() const;
    MeshSummary mesh_summary() const;
    /// The recipe with this modeler's operation, but not its warp.
    Recipe recipe_before_warp() const;
    /// The recipe with no warp anywhere in the chain.
    Recipe recipe_without_warps() const { return recipe_through(field_chain().size(), false); }
    Bounds widened_by_earlier_warps(Bounds bounds) const;
    /// Makes the quantity the recipe's first field. Use `with_factors` for values that are shown or compared,
    /// but not for lengths and speeds. An operation that adds fields reads its input without
    /// `with_own_fields`.
    FieldInfo add_quantity(Recipe& recipe, const LocatedText& quantity, bool with_factors,
                           bool with_own_fields = true) const;
    /// Like `add_quantity`, but throws unless the quantity is a vector.
    void add_vector_quantity(Recipe& recipe, const LocatedText& quantity) const;
    /// The quantity's ranges over the whole run, measured on the source mesh.
    FieldInfo measure_quantity(const LocatedText& quantity, bool with_factors) const;
    /// The first of its fields that has a velocity's name, or else its first vector.
    LocatedText default_vector() const;

    FieldInfo field_named(const LocatedText& name, bool in_whole_run) const override;
    Range range_of_colors(const LocatedText& field) const override;
    Range range_in_scene(const LocatedText& field) const override;

private:
    friend void declare_field(Director& director);

    const formats::Format& format() const override;
    DataName open(const DataName& data) override;

    const DataModeler& slot_provider(const std::function<bool(const DataModeler&)>& has_set) const override;
    std::string provide_field(Recipe& recipe, const LocatedText& name) const override;

    std::vector<const FieldModeler*> field_chain() const;
    const FieldModeler& root_field() const { return static_cast<const FieldModeler&>(root()); }
    /// The source mesh's recipe, without the elements that the solver has deleted.
    Recipe recipe_without_deleted() const;
    /// The recipe with the operations of the chain's first `count` modelers.
    Recipe recipe_through(std::size_t count, bool with_warps) const;
    void add_warp(Recipe& recipe) const;

    void add_own_fields(classes::QuantityScope& names) const;
    /// The index in the chain of the modeler before whose operation the gradient is taken. Cell values hold
    /// at the centroids of the solver's cells, so theirs is taken before those are cut or lose their
    /// neighbours.
    std::size_t gradient_position() const;
    void add_gradient(Recipe& recipe) const;

    /// How many modelers of the chain it takes to make the quantity's fields.
    std::size_t links_needed_for(const LocatedText& quantity) const;
    /// The slots of its class that FIELD lacks.
    std::span<const SlotInfo* const> operation_slots() const;
    bool is_operation_animated() const;
    bool is_warp_animated() const;
    /// Whether the recipe, which ends with its operation, has changed while the scene runs.
    bool has_changed_in_scene(const Recipe& recipe) const;
    /// The recipe of the derived mesh whose values give its colour range: that which has the `color_by`.
    /// Nothing if the source's do.
    std::optional<Recipe> recipe_for_range(const LocatedText& quantity) const;
    /// The quantity's range in what the recipe makes of these steps.
    Range surveyed_range(Recipe mesh, const LocatedText& quantity,
                         std::pair<std::size_t, std::size_t> steps) const;

    /// The fields that its quantities can name. The last step may have more than the first.
    classes::QuantityScope scope(bool with_last_step, bool with_own_fields = true) const;
    /// Throws an error at the word if the quantity cannot be compiled.
    classes::CompiledQuantity compile(const LocatedText& quantity, bool with_factors = false,
                                      bool with_own_fields = true) const;
    std::shared_ptr<const geometry::GeometryStore::Survey> survey_of_source(const LocatedText& quantity,
                                                                            bool with_factors) const;
    classes::Factors factors() const;
    Bounds widened_by_warp(const Bounds& bounds) const;
    /// Gives the instance this recipe, coloured as the script has chosen.
    void set_colored_geometry(Instance& instance, Recipe recipe, bool actor_has_color) const;
    /// The legend's note on how values were averaged. Empty if they are the solver's own.
    std::string averaging_note(const LocatedText& quantity) const;
    Operation edge_operation(EdgeStyle style) const;
    /// As `Material::pixel_width`.
    double edge_pixel_width(EdgeStyle style) const;
    double wire_pixel_width() const;

    Slot<classes::Factors> factors_;
    Slot<std::map<std::string, std::string>> units_;

    // The runs of a scene, by number, in which its operation, its warp and its time are animated.
    mutable std::optional<std::uint64_t> operation_animated_in_;
    std::optional<std::uint64_t> warp_animated_in_;
    std::optional<std::uint64_t> time_animated_in_;
    /// A run's number, and the hash of the operations that it began with.
    mutable std::optional<std::pair<std::uint64_t, Digest>> first_operations_;
};

}  // namespace oscar::liaisons
