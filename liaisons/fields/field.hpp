#pragma once

// FIELD: a mesh with fields. One that is `of=` another applies its operation to that mesh, and then warps it.
// Recipes are built in field.cpp, appearance in field_appearance.cpp, script queries in field_queries.cpp,
// and the starter script in field_starter.cpp.

#include <map>

#include "classes/formula/quantity_compiler.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/common/data_modeler.hpp"

namespace oscar {

enum class EdgeStyle : std::uint8_t { none, feature, all };
inline std::vector<std::string> names_of(EdgeStyle /*tag*/) {
    return {"none", "feature", "all"};
}

class FieldModeler : public DataModeler {
public:
    static constexpr const char* class_name = "FIELD";

    void dress(Instance& instance, bool actor_has_color) const override;
    std::vector<Instance> trimmings(const Instance& main, bool actor_has_color) const override;
    Bounds extent() const override { return point_bounds(); }
    Bounds reach() const override;
    Bounds early_reach() const override;
    std::optional<ColorKey> color_key(bool actor_has_color) const override;
    Inspection inspect() const override { return inspect_step("field"); }
    Starter starter() const override;
    std::vector<std::string> field_names() const override;
    std::vector<std::string> part_names() const override;

    /// The recipe of its mesh now, with the quantity as the first field.
    Recipe recipe_of(const Word& quantity, bool is_warped) const;
    std::shared_ptr<const CellMesh> mesh_with(const Word& quantity, bool is_warped) const {
        return shared_as<CellMesh>(store().build(recipe_of(quantity, is_warped)));
    }
    std::shared_ptr<const CellMesh> mesh() const { return shared_as<CellMesh>(store().build(placed())); }
    GeometryPtr skin() const;
    /// The quantity's range at each step, before this modeler's own warp.
    std::shared_ptr<const GeometryStore::Survey> survey_of(const Word& quantity) const;
    Recipe recipe_at(const Word& quantity, std::size_t step) const;

    /// The warp's scale, before it is multiplied by the sine of `phase`.
    double drawn_warp_scale() const;
    void set_warp_scale(double scale);
    void set_factor(const Word& field, double factor);
    void set_unit(const Word& field, const std::string& unit);
    std::string unit_of(const Word& quantity) const;

    Slot<std::optional<Word>> alive_by;
    Slot<std::optional<Word>> warp_by;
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
    struct Outline {
        Bounds bounds;            ///< The first step's bounds, with no warp.
        unsigned dimensions = 0;  ///< A bit for each cell dimension present. See Connectivity.
    };

    // Hooks for subclasses, each of which is one operation.
    virtual void operate(Recipe& /*recipe*/) const {}
    virtual void change_outline(Outline& /*outline*/) const {}
    /// The bounds of the result over the scene, given `before`, the bounds of the input.
    virtual Bounds reach_from(const Bounds& before) const { return before; }
    /// Whether the operation averages cell values onto points.
    virtual bool averages() const { return false; }
    virtual void add_own_fields(QuantityScope& /*scope*/) const {}
    /// The quantity that the operation differentiates, if any.
    virtual std::optional<Word> differentiated() const { return std::nullopt; }
    /// The fields that get an extra change of sign in a mirror across this axis, such as `u_x` beside `u_y`.
    std::vector<std::string> odd_fields(int axis) const;
    /// Adds the operation that turns its lines and points into drawable geometry.
    virtual void draw_wires(Recipe& recipe) const;
    bool origin_is_lattice() const;
    Recipe placed() const override;
    Outline outline_before() const;
    Outline outline() const;
    /// The recipe with this modeler's operation, but not its warp.
    Recipe operated() const;
    /// The recipe with no warp anywhere in the chain.
    Recipe unwarped() const { return through(links().size(), false); }
    Bounds widened_by_earlier_warps(Bounds bounds) const;
    /// Makes the quantity the recipe's first field. Use `with_factors` for values that are shown or compared,
    /// but not for lengths and speeds. An operation that adds fields reads its input without
    /// `with_own_fields`.
    FieldInfo bring(Recipe& recipe, const Word& quantity, bool with_factors,
                    bool with_own_fields = true) const;
    /// Like `add_quantity`, but throws unless the quantity is a vector.
    void bring_vector(Recipe& recipe, const Word& quantity) const;
    /// The quantity's ranges over the whole run, measured on the source mesh.
    FieldInfo measured(const Word& quantity, bool with_factors) const;
    /// The first of its fields that has a velocity's name, or else its first vector.
    Word usual_vector() const;

    FieldInfo field_named(const Word& name, bool in_whole_run) const override;

private:
    friend void declare_field(Director& director);

    const Format& format() const override;
    DataName open(const DataName& data) override;

    const DataModeler& setter_of(const std::function<bool(const DataModeler&)>& has_set) const override;
    std::string bring_field(Recipe& recipe, const Word& name) const override;

    std::vector<const FieldModeler*> links() const;
    const FieldModeler& origin() const { return static_cast<const FieldModeler&>(root()); }
    /// The source mesh's recipe, without the elements that the solver has deleted.
    Recipe living() const;
    /// The recipe with the operations of the chain's first `count` modelers.
    Recipe through(std::size_t count, bool with_warps) const;
    void add_warp(Recipe& recipe) const;
    /// The fields that its quantities can name. The last step may have more than the first.
    QuantityScope scope(bool with_last_step, bool with_own_fields = true) const;
    /// Throws an error at the word if the quantity cannot be compiled.
    CompiledQuantity compile(const Word& quantity, bool with_factors = false,
                             bool with_own_fields = true) const;
    std::shared_ptr<const GeometryStore::Survey> survey_of_source(const Word& quantity,
                                                                  bool with_factors) const;
    Factors factors() const;
    Bounds widened_by_warp(const Bounds& bounds) const;
    /// Gives the instance this recipe, coloured as the script has chosen.
    void paint(Instance& instance, Recipe recipe, bool actor_has_color) const;
    /// The legend's note on how values were averaged. Empty if they are the solver's own.
    std::string how_averaged(const Word& quantity) const;
    Operation edge_operation(EdgeStyle style) const;

    Slot<Factors> factors_;
    Slot<std::map<std::string, std::string>> units_;
};

}  // namespace oscar
