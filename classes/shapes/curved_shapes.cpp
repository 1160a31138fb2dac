#include <numeric>

#include "classes/shapes/procedural_shape.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/modelling/patches.hpp"
#include "geometry/shapes/procedural_shapes.hpp"

namespace oscar::classes {
namespace {

using Rows = std::vector<ShapePoints>;

enum class PatchBasis : std::uint8_t { bilinear, bezier, b_spline, catmull_rom, hermite, power };
std::vector<std::string> names_of(PatchBasis /*tag*/) {
    return {"bilinear", "bezier", "b-spline", "catmull-rom", "hermite", "power"};
}

class ControlledShape : public ProceduralShape {
public:
    Slot<Rows> points;

protected:
    const Rows& checked_rows() const {
        const Rows& rows = points();
        require(rows.size() > 1 && rows[0].size() > 1,
                "needs two rows of `points=` at least, with two in each");
        require(
            std::ranges::all_of(rows, [&](const ShapePoints& row) { return row.size() == rows[0].size(); }),
            "has rows of `points=` that differ in length");
        return rows;
    }
    /// Adds the shape's name and source location to the errors of a basis.
    void check(const auto& make_basis) const {
        try {
            make_basis();
        } catch (const Error& error) {
            require(false, "cannot be made: " + error.message);
        }
    }
};

class Patch final : public ControlledShape {
public:
    static constexpr const char* class_name = "PATCH";

    ShapeSource source() const override {
        std::vector<std::vector<Vec3>> rows;
        std::ranges::transform(checked_rows(), std::back_inserter(rows), to_points_3d);
        const bool is_small = std::min(rows.size(), rows[0].size()) < 4;
        const std::string name = names_of(PatchBasis())[static_cast<std::size_t>(
            basis().value_or(is_small ? PatchBasis::bilinear : PatchBasis::bezier))];
        if (const auto cubic = geometry::cubic_named(name)) {
            check([&] {
                geometry::Basis::cubic(cubic->first, cubic->second, static_cast<int>(rows[0].size()),
                                       closed_u());
            });
            check([&] {
                geometry::Basis::cubic(cubic->first, cubic->second, static_cast<int>(rows.size()),
                                       closed_v());
            });
        }
        return geometry::PatchSource{std::move(rows), name, closed_u(), closed_v()};
    }

    Slot<std::optional<PatchBasis>> basis;
    Slot<bool> closed_u;
    Slot<bool> closed_v;
};

class Nurbs final : public ControlledShape {
public:
    static constexpr const char* class_name = "NURBS";

    ShapeSource source() const override {
        const Rows& rows = checked_rows();
        require(weights().empty() ||
                    (weights().size() == rows.size() &&
                     std::ranges::all_of(weights(),
                                         [&](const auto& row) { return row.size() == rows[0].size(); })),
                "needs one of its `weights=` for each point, in the same rows");
        std::vector<std::vector<geometry::HomogeneousPoint>> controls(rows.size());
        for (std::size_t j = 0; j < rows.size(); ++j) {
            for (std::size_t i = 0; i < rows[j].size(); ++i)
                controls[j].push_back(
                    geometry::weighted(rows[j][i].xyz, weights().empty() ? 1 : weights()[j][i]));
        }
        geometry::NurbsSource surface{.rows = std::move(controls)};
        surface.along_u = checked_spline(u_degree(), u_knots(), static_cast<int>(rows[0].size()));
        surface.along_v = checked_spline(v_degree(), v_knots(), static_cast<int>(rows.size()));
        surface.trims = loops_in(trim().each, "trim");
        surface.holes = loops_in(holes().each, "holes");
        std::vector<geometry::Loop> loops = surface.trims;
        loops.insert(loops.end(), surface.holes.begin(), surface.holes.end());
        require(!geometry::do_loops_cross(loops), "has loops that cross");
        return surface;
    }

    Slot<std::vector<std::vector<double>>> weights;
    Slot<std::optional<int>> u_degree;
    Slot<std::optional<int>> v_degree;
    Slot<std::vector<double>> u_knots;
    Slot<std::vector<double>> v_knots;
    Slot<ShapeLoops> trim;
    Slot<ShapeLoops> holes;

    static int degree_for(std::optional<int> chosen, const std::vector<double>& knots, int points) {
        return chosen.value_or(knots.empty() ? std::min(3, points - 1)
                                             : static_cast<int>(knots.size()) - points - 1);
    }

private:
    geometry::SplineKnots checked_spline(std::optional<int> chosen, const std::vector<double>& knots,
                                         int count) const {
        const int degree = degree_for(chosen, knots, count);
        check([&] { geometry::Basis::spline(degree + 1, count, knots); });
        return {degree, knots};
    }
    std::vector<geometry::Loop> loops_in(const Rows& given, const char* slot) const {
        std::vector<geometry::Loop> loops(given.size());
        std::ranges::transform(given, loops.begin(),
                               [&](const ShapePoints& loop) { return to_points_2d(loop, slot); });
        return loops;
    }
};

class Curve final : public Object {
public:
    static constexpr const char* class_name = "CURVE";

    void make_circle(const Vec2& centre, double radius) {
        const std::array<Vec2, 9> square{
            {{1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}, {0, -1}, {1, -1}, {1, 0}}};
        ShapePoints corners;
        std::vector<double> corner_weights;
        for (const Vec2& corner : square) {
            corners.push_back({Vec3(centre + radius * corner, 0), true});
            corner_weights.push_back(1 / glm::length(corner));
        }
        points.set(corners);
        weights.set(corner_weights);
        knots.set({0, 0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4});
        degree.set({});
        closed.set(false);
    }

    ShapePoints samples() const {
        if (!weights().empty() && weights().size() != points().size())
            throw Error(description() + " needs one of its `weights=` for each point").at(made_at());
        if (points().size() < 2) throw Error(description() + " needs two `points=` or more").at(made_at());
        std::vector<geometry::HomogeneousPoint> controls;
        for (const ShapePoint& point : points())
            controls.push_back(
                geometry::weighted(point.xyz, weights().empty() ? 1 : weights()[controls.size()]));
        const int order = 1 + Nurbs::degree_for(degree(), closed() ? std::vector<double>() : knots(),
                                                static_cast<int>(controls.size()));
        std::vector<double> spacing = knots();
        if (closed()) {
            for (int i = 0; i + 1 < order; ++i) controls.push_back(geometry::HomogeneousPoint(controls[i]));
            spacing.resize(controls.size() + order);
            std::iota(spacing.begin(), spacing.end(), 0.0);
        }
        ShapePoints found;
        for (const Vec3& position : geometry::curve_points(
                 geometry::Basis::spline(order, static_cast<int>(controls.size()), spacing), controls))
            found.push_back({position, points()[0].is_flat && position.z == 0});
        if (closed()) found.back() = found.front();
        return found;
    }
    Value underlying_value() override {
        return points().empty() ? Value(this) : to_value(director().heap, samples());
    }

    Slot<ShapePoints> points;
    Slot<std::vector<double>> weights;
    Slot<std::optional<int>> degree;
    Slot<std::vector<double>> knots;
    Slot<bool> closed;
};

}  // namespace

void declare_curved_shapes(Director& director) {
    constexpr const char* rows = "Rows of control points. u runs along a row, and v from row to row.";
    constexpr const char* degree = "With nil, as the knots imply, or else 3 where there are points enough.";
    constexpr const char* knots = "Unless set, even ones from 0 to 1 that reach the outer points.";
    constexpr SlotOptions degrees{.limits = Limits{1, geometry::Basis::max_order - 1}};
    ClassBuilder<Patch>(director, "SHAPE", "A bilinear or bicubic patch, or a mesh of them.")
        .slot("points", &Patch::points, rows, position_options)
        .slot("basis", &Patch::basis,
              "With nil, \"bezier\" if it has four points each way or more, else \"bilinear\".")
        .slot("closed_u", &Patch::closed_u, "Whether each row goes round.")
        .slot("closed_v", &Patch::closed_v, "Whether the first row follows the last.");
    ClassBuilder<Nurbs>(director, "SHAPE", "A rational B-spline surface, which may be trimmed.")
        .slot("points", &Nurbs::points, rows, position_options)
        .slot("weights", &Nurbs::weights, "In rows as the points are. Unless set, 1.", {.limits = positive})
        .slot("u_degree", &Nurbs::u_degree, degree, degrees)
        .slot("v_degree", &Nurbs::v_degree, degree, degrees)
        .slot("u_knots", &Nurbs::u_knots, knots)
        .slot("v_knots", &Nurbs::v_knots, knots)
        .slot("trim", &Nurbs::trim, "Loops of points (u, v), or CURVEs. Only what is inside them is kept.")
        .slot("holes", &Nurbs::holes, "Loops like those, whose inside is cut out.");
    ClassBuilder<Curve>(
        director, "OBJECT",
        "A rational B-spline. Where a list of points is wanted, it stands for close points along it.")
        .slot("points", &Curve::points, "Its control points.", position_options)
        .slot("weights", &Curve::weights, "One for each point. Unless set, 1.", {.limits = positive})
        .slot("degree", &Curve::degree, degree, degrees)
        .slot("knots", &Curve::knots, knots)
        .slot("closed", &Curve::closed, "Whether it goes smoothly round. Its knots are then even.")
        .method("circle: (center, radius)", &Curve::make_circle, "Makes it a circle in x and y.")
        .recorded()
        .method("samples?", &Curve::samples, "The points that it stands for.");
    IdleRules<Curve>(director).only_if(
        {"knots"}, [](Curve& curve) { return !curve.closed(); }, "it is `closed`, and so its knots are even");
}

}  // namespace oscar::classes
