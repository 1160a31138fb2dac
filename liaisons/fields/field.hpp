#pragma once

#include <map>

#include "classes/formula/quantity_compiler.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/common/data_modeler.hpp"

namespace oscar {

enum class EdgeStyle : std::uint8_t { none, feature, all };
inline std::vector<std::string> names_of(EdgeStyle /*tag*/) {
    return {"none", "feature", "all"};
}

/// A mesh with fields. One that is `of=` another does its own operation to that one's mesh, and then warps
/// it. Its recipes are made in field.cpp, how it looks is in field_look.cpp, what scripts can ask in
/// field_queries.cpp, and its first film in field_starter.cpp.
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

    /// Its mesh now, with the quantity as its first field.
    Recipe recipe_of(const Word& quantity, bool is_warped) const;
    std::shared_ptr<const CellMesh> mesh_with(const Word& quantity, bool is_warped) const {
        return shared_as<CellMesh>(store().build(recipe_of(quantity, is_warped)));
    }
    std::shared_ptr<const CellMesh> mesh() const { return shared_as<CellMesh>(store().build(placed())); }
    GeometryPtr skin() const;
    /// Of that quantity before its own warp, at each step.
    std::shared_ptr<const GeometryStore::Survey> survey_of(const Word& quantity) const;
    Recipe recipe_at(const Word& quantity, std::size_t step) const;

    /// Before `phase`.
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
    /// What is known of a link's mesh without making it.
    struct Outline {
        Bounds bounds;            ///< Of the first step, with no warp.
        unsigned dimensions = 0;  ///< See Connectivity.
    };

    // For operations.
    virtual void operate(Recipe& /*recipe*/) const {}
    virtual void change_outline(Outline& /*outline*/) const {}
    /// `before` is what its source reaches in the scene.
    virtual Bounds reach_from(const Bounds& before) const { return before; }
    /// Whether it takes the mean of the cells at each point, for a field that it passes on.
    virtual bool averages() const { return false; }
    virtual void add_own_fields(QuantityScope& /*scope*/) const {}
    /// What it takes derivatives of, if it does.
    virtual std::optional<Word> differentiated() const { return std::nullopt; }
    /// The fields that a mirror across this axis turns the other way than their like.
    std::vector<std::string> odd_fields(int axis) const;
    /// Turns its lines and points into something to draw.
    virtual void draw_wires(Recipe& recipe) const;
    bool origin_is_lattice() const;
    Recipe placed() const override;
    /// Of what it is given.
    Outline outline_before() const;
    Outline outline() const;
    /// With its own operation, but not its warp.
    Recipe operated() const;
    /// With no link's warp.
    Recipe unwarped() const { return through(links().size(), false); }
    Bounds widened_by_earlier_warps(Bounds bounds) const;
    /// Factors count only in what is shown or compared, and not in lengths and speeds.
    /// An operation that makes fields reads its input without them.
    FieldInfo bring(Recipe& recipe, const Word& quantity, bool with_factors,
                    bool with_own_fields = true) const;
    /// The same for a vector. Anything else is an error.
    void bring_vector(Recipe& recipe, const Word& quantity) const;
    /// In the whole run, of the mesh that has the file.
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
    /// Without the elements that the solver has deleted.
    Recipe living() const;
    /// Through so many links.
    Recipe through(std::size_t count, bool with_warps) const;
    void add_warp(Recipe& recipe) const;
    /// The fields that its quantities can name. The last step may have more than the first.
    QuantityScope scope(bool with_last_step, bool with_own_fields = true) const;
    /// An error at the word, if it cannot be compiled.
    CompiledQuantity compile(const Word& quantity, bool with_factors = false,
                             bool with_own_fields = true) const;
    std::shared_ptr<const GeometryStore::Survey> survey_of_source(const Word& quantity,
                                                                  bool with_factors) const;
    Factors factors() const;
    Bounds widened_by_warp(const Bounds& bounds) const;
    /// `recipe`, coloured as the script has chosen.
    void paint(Instance& instance, Recipe recipe, bool actor_has_color) const;
    /// Empty if the values that are shown are the solver's own.
    std::string how_averaged(const Word& quantity) const;
    Operation edge_operation(EdgeStyle style) const;

    Slot<Factors> factors_;
    Slot<std::map<std::string, std::string>> units_;
};

}  // namespace oscar
