#pragma once

// FIELD: a mesh with fields. One that is `of=` another applies its operation to that mesh, and then warps it.
// Recipes are built in field.cpp, appearance in field_appearance.cpp, script queries in field_queries.cpp,
// and the starter script in field_starter.cpp.

#include <map>

#include "classes/formula/quantity_compiler.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/common/data_modeler.hpp"

namespace oscar::liaisons {

enum class EdgeStyle : std::uint8_t { none, feature, all };
inline std::vector<std::string> names_of(EdgeStyle /*tag*/) {
    return {"none", "feature", "all"};
}

class FieldModeler : public DataModeler {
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

    /// The recipe of its mesh now, with the quantity as the first field.
    Recipe recipe_of(const LocatedText& quantity, bool is_warped) const;
    std::shared_ptr<const CellMesh> mesh_with(const LocatedText& quantity, bool is_warped) const {
        return shared_as<CellMesh>(store().build(recipe_of(quantity, is_warped)));
    }
    std::shared_ptr<const CellMesh> mesh() const { return shared_as<CellMesh>(store().build(base_recipe())); }
    GeometryPtr skin() const;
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
    Slot<std::optional<double>> radius;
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
    virtual void add_own_fields(classes::QuantityScope& /*scope*/) const {}
    /// The quantity that the operation differentiates, if any.
    virtual std::optional<LocatedText> differentiated_quantity() const { return std::nullopt; }
    /// The fields that get an extra change of sign in a mirror across this axis, such as `u_x` beside `u_y`.
    std::vector<std::string> odd_fields(int axis) const;
    /// Adds the operation that turns its lines and points into drawable geometry.
    virtual void add_lines_and_points(Recipe& recipe) const;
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

    Slot<classes::Factors> factors_;
    Slot<std::map<std::string, std::string>> units_;
};

}  // namespace oscar::liaisons
