#include <fmt/core.h>

#include "director/native/class_builder.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/fields/field_operations.hpp"
#include "geometry/store/operations.hpp"
#include "geometry/tracing/flow_operations.hpp"
#include "liaisons/fields/field.hpp"

namespace oscar::liaisons {
namespace {

/// One point, or a list of them.
struct SeedPoints {
    std::vector<Vec3> points;

    bool operator==(const SeedPoints&) const = default;
};

}  // namespace
}  // namespace oscar::liaisons

template <>
struct oscar::Convert<oscar::liaisons::SeedPoints> {
    using SeedPoints = liaisons::SeedPoints;

    static std::string type() { return "a point or a list of points"; }
    static std::optional<SeedPoints> from(const Value& value) {
        if (const auto one = Convert<Vec3>::from(value)) return SeedPoints{{*one}};
        const auto several = Convert<std::vector<Vec3>>::from(value);
        return several ? std::optional(SeedPoints{*several}) : std::nullopt;
    }
    static Value to(Heap& heap, const SeedPoints& item) { return to_value(heap, item.points); }
};

namespace oscar::liaisons {
namespace {

class VectorOperation : public FieldModeler {
public:
    static constexpr const char* class_name = "VECTOR_OPERATION";

    Slot<std::optional<LocatedText>> field;

protected:
    LocatedText vector() const { return field() ? field().value() : default_vector(); }
    double diagonal() const { return 2 * input_summary().bounds.radius(); }
    bool keeps_cells() const override { return false; }
    /// Pure, so that this class is abstract.
    void add_operation(Recipe& recipe) const override = 0;
};

class Derivatives final : public VectorOperation {
public:
    static constexpr const char* class_name = "GRADIENT";

private:
    void add_operation(Recipe& recipe) const override { add_derivatives(recipe); }
    std::optional<LocatedText> differentiated_quantity() const override { return vector(); }
};

class Arrows final : public VectorOperation {
public:
    static constexpr const char* class_name = "ARROWS";

    Slot<int> count{400};
    Slot<std::optional<double>> scale;

private:
    void add_operation(Recipe& recipe) const override {
        recipe.operations.emplace_back(geometry::SamplePointsOp{count()});
    }
    void update_summary(MeshSummary& mesh_summary) const override { mesh_summary.dimensions = 1; }
    bool averages_cell_values() const override { return true; }

    void add_lines_and_points(Instance& instance, double thickness) const override {
        Recipe& recipe = instance.geometry;
        const MeshSummary before = input_summary();
        const Vec3 size = before.bounds.high - before.bounds.low;
        const bool is_thick = before.dimensions >= 8 && std::min({size.x, size.y, size.z}) > 0.1 * diagonal();
        const double spacing =
            0.65 * diagonal() /
            std::pow(std::min<double>(count(), static_cast<double>(first_summary().points)),
                     is_thick ? 1.0 / 3 : 0.5);
        const double longest = scale() ? 0 : measure_quantity(vector(), false).range.high;
        add_vector_quantity(recipe, vector());
        recipe.operations.emplace_back(
            geometry::ArrowsOp{.field = geometry::quantity_field,
                               .scale = scale().value_or(longest > 0 ? 2 * spacing / longest : 1),
                               .radius = thickness * radius().value_or(0.07 * spacing)});
    }
};

class Seeded : public VectorOperation {
public:
    static constexpr const char* class_name = "SEEDED";

    Slot<SeedPoints> seeds;
    Slot<std::optional<Vec3>> from;
    Slot<std::optional<Vec3>> to;
    Slot<std::optional<int>> count;

protected:
    std::size_t max_surveyed_steps() const override { return 24; }
    geometry::FlowSeeds flow_seeds(int default_count) const {
        constexpr int default_line_seeds = 20;
        std::vector<Vec3> positions = seeds().points;
        const std::optional<Vec3> first = from();
        const std::optional<Vec3> last = to();
        if (first.has_value() != last.has_value())
            throw Error(description() + " wants both `from=` and `to=`").at(made_at());
        const int on_line = count().value_or(default_line_seeds);
        for (int i = 0; first && last && i < on_line; ++i)
            positions.push_back(glm::mix(*first, *last, on_line > 1 ? i / (on_line - 1.0) : 0.5));
        return {std::move(positions), count().value_or(default_count)};
    }
};

class Streamlines final : public Seeded {
public:
    static constexpr const char* class_name = "STREAMLINES";

    Slot<std::optional<double>> length;

private:
    void add_operation(Recipe& recipe) const override {
        add_vector_quantity(recipe, vector());
        const double longest = length().value_or(1.5 * diagonal());
        recipe.operations.emplace_back(
            geometry::StreamlinesOp{flow_seeds(input_summary().dimensions >= 8 ? 60 : 24), longest});
    }
    void update_summary(MeshSummary& mesh_summary) const override { mesh_summary.dimensions = 2; }
};

class Tracers final : public Seeded {
public:
    static constexpr const char* class_name = "TRACERS";

    Slot<std::optional<double>> age;
    Slot<std::optional<double>> interval;

private:
    /// The time in which the fastest flow crosses a thirtieth of the mesh's diagonal.
    double default_interval() const {
        const double speed = measure_quantity(vector(), false).range.high;
        return speed > 0 ? diagonal() / speed / 30 : 1;
    }

    void add_operation(Recipe& recipe) const override {
        if (!age() && known_times().size() == 1)
            throw Error("this flow has one step, so " + description() + " needs an `age=`")
                .at(made_at())
                .hint("bind it, as in `age~ 0.1 * film.time`");
        add_vector_quantity(recipe, vector());
        const double between_releases = interval() ? interval().value() : default_interval();
        recipe.operations.emplace_back(geometry::TracersOp{flow_seeds(1000), between_releases, age()});
    }
    void update_summary(MeshSummary& mesh_summary) const override { mesh_summary.dimensions = 1; }
};

}  // namespace

void declare_flow_modelers(Director& director) {
    const SlotOptions counts{.limits = Limits{1, 1e6}};
    ClassBuilder<VectorOperation>(director, "FIELD", "What operations on a vector share.")
        .slot("field", &VectorOperation::field,
              "The quantity. With nil, U or a velocity, or else the first vector.");
    const ClassBuilder<Derivatives> gradient(
        director, "VECTOR_OPERATION",
        "Adds the field `gradient` and, for a vector, `vorticity`, `Q` and `divergence`.");
    ClassBuilder<Arrows>(director, "VECTOR_OPERATION", "Arrows at some of a mesh's points, spread evenly.")
        .slot("count", &Arrows::count, "About how many.", counts)
        .slot("scale", &Arrows::scale,
              "An arrow's length for each unit. With nil, the run's longest spans about two arrows. Also "
              "`arrow_scale`.")
        .alias("arrow_scale", "scale");
    ClassBuilder<Seeded>(
        director, "VECTOR_OPERATION",
        "What STREAMLINES and TRACERS share: where they start. Unless told, all through the mesh.")
        .slot("seeds", &Seeded::seeds, "The places.")
        .slot("from", &Seeded::from, "One end of a line of seeds.")
        .slot("to", &Seeded::to, "Its other end.")
        .slot("count", &Seeded::count, "How many there are on that line, or in the mesh.", counts);
    ClassBuilder<Streamlines>(director, "SEEDED",
                              "Lines along the flow as it is at `time`, both ways from each seed.")
        .slot("length", &Streamlines::length,
              "The longest that one goes each way. With nil, one and a half diagonals of the mesh.",
              {.limits = positive});
    ClassBuilder<Tracers>(
        director, "SEEDED",
        "Particles that the flow carries from its first step on. Seeds release them again and again.")
        .slot("age", &Tracers::age,
              "For a steady flow: how long they have been carried by the flow as it is at `time`.",
              {"the data's own unit", not_negative})
        .slot("interval", &Tracers::interval,
              "From one release to the next. With nil, to suit the flow's speed.",
              {"the data's own unit", positive});
    IdleRules<Arrows>(director).never({"dot_size"}, "it draws arrows", "`radius=` is that of their shafts");
    IdleRules<Seeded>(director).only_if(
        {"count"}, [](Seeded& one) { return one.seeds().points.empty() || one.from(); },
        "its `seeds=` say how many there are");
}

}  // namespace oscar::liaisons
