#include <fmt/core.h>

#include "base/curves.hpp"
#include "classes/common/conversions.hpp"
#include "classes/common/media_services.hpp"
#include "classes/shapes/procedural_shape.hpp"
#include "director/native/idle_rules.hpp"
#include "geometry/modelling/polygons.hpp"
#include "geometry/shapes/procedural_shapes.hpp"

namespace oscar::classes {
namespace {

using Loops = std::vector<std::vector<Vec2>>;

class Polygon final : public ProceduralShape {
public:
    static constexpr const char* class_name = "POLYGON";

    ShapeSource source() const override {
        require(points().size() >= 3, "needs three `points=` or more");
        std::vector<std::vector<Vec3>> loops{to_points_3d(points())};
        std::ranges::transform(holes().each, std::back_inserter(loops), to_points_3d);
        require_nested(geometry::flattened(loops));
        return geometry::PolygonSource{std::move(loops)};
    }

    Slot<ShapePoints> points;
    Slot<ShapeLoops> holes;
};

class IndexedMesh final : public ProceduralShape {
public:
    static constexpr const char* class_name = "MESH";

    ShapeSource source() const override {
        require(!faces().empty(), "has no `faces=`");
        for (const std::vector<int>& face : faces()) {
            require(face.size() >= 3, "has a face with fewer than three points");
            const int highest = std::ranges::max(face);
            if (highest >= std::ssize(points()))
                require(false,
                        fmt::format("has no point {}: it has {}, counted from 0", highest, points().size()));
        }
        require_count("colors", colors().size(), true);
        require_count("normals", normals().size(), true);
        require_count("uvs", uvs().size(), false);
        require(std::ranges::count(normals(), Vec3(0)) == 0, "has one of length 0 among its `normals=`");
        std::vector<Vec3> rgb_colors(colors().size());
        std::ranges::transform(colors(), rgb_colors.begin(), &Color::rgb);
        return geometry::IndexedMeshSource{
            to_points_3d(points()), faces(), std::move(rgb_colors), normals(), uvs(), crease_angle()};
    }

    Slot<ShapePoints> points;
    Slot<std::vector<std::vector<int>>> faces;
    Slot<std::vector<Color>> colors;
    Slot<std::vector<Vec3>> normals;
    Slot<std::vector<Vec2>> uvs;
    Slot<double> crease_angle{35};

private:
    void require_count(const char* slot, std::size_t count, bool may_be_by_face) const {
        if (count == 0 || count == points().size() || (may_be_by_face && count == faces().size())) return;
        std::size_t corners = 0;
        for (const std::vector<int>& face : faces()) corners += face.size();
        if (count == corners) return;
        const std::string by_face = may_be_by_face ? fmt::format(", for each face ({})", faces().size()) : "";
        require(false,
                fmt::format("needs one of its `{}=` for each point ({}){} or for each corner of a face "
                            "({}), but has {}",
                            slot, points().size(), by_face, corners, count));
    }
};

class Tube final : public ProceduralShape {
public:
    static constexpr const char* class_name = "TUBE";

    ShapeSource source() const override {
        require(path().size() > 1, "needs two points or more in its `path=`");
        require(radius().size() == 1 || radius().size() == path().size(),
                "needs one `radius=`, or one for each point");
        std::vector<Coordinates> knots;
        for (const Vec3& point : to_points_3d(path()))
            knots.push_back({point.x, point.y, point.z, radius()[knots.size() % radius().size()]});
        const std::size_t spans = knots.size() - (closed() ? 0 : 1);
        const std::size_t pieces = spans * (smooth() ? std::clamp<std::size_t>(2000 / spans, 1, 24) : 1);
        std::vector<Vec3> positions;
        std::vector<double> radii;
        for (std::size_t i = 0; i < pieces + (closed() ? 0 : 1); ++i) {
            const Coordinates at =
                smooth() ? spline_at(knots, static_cast<double>(i) / static_cast<double>(pieces), closed())
                         : knots[i];
            positions.emplace_back(at[0], at[1], at[2]);
            radii.push_back(std::max(at[3], 0.0));
        }
        return geometry::TubeSource{std::move(positions), std::move(radii), closed(), capped()};
    }

    Slot<ShapePoints> path;
    Slot<std::vector<double>> radius{std::vector{0.05}};
    Slot<bool> smooth;
    Slot<bool> closed;
    Slot<bool> capped{true};
};

class ExtrudedShape final : public ProceduralShape {
public:
    static constexpr const char* class_name = "EXTRUSION";

    ShapeSource source() const override {
        require(outline().size() >= 3, "needs three points or more in its `outline=`");
        Loops loops{to_points_2d(outline(), "outline")};
        for (const ShapePoints& hole : holes().each) loops.push_back(to_points_2d(hole, "holes"));
        require_nested(loops);
        return geometry::ExtrusionSource{std::move(loops), {depth(), twist(), taper()}, capped()};
    }

    Slot<ShapePoints> outline;
    Slot<ShapeLoops> holes;
    Slot<double> depth{1};
    Slot<double> twist;
    Slot<double> taper{1};
    Slot<bool> capped{true};
};

enum class TextAnchor : std::uint8_t { left, center, right };
std::vector<std::string> names_of(TextAnchor /*tag*/) {
    return {"left", "center", "right"};
}

class SolidText final : public ProceduralShape {
public:
    static constexpr const char* class_name = "TEXT";

    void set_font(const std::string& family) {
        if (!family.empty()) director().service<const MediaServices>().check_font(family);
        font.set(family);
    }

    ShapeSource source() const override {
        const TextOutlineRequest order{to_text(plain_value(text())), font(), bold(),
                                       static_cast<double>(align()) / 2};
        if (order != order_) {
            letters_ = director().service<const MediaServices>().letter_outlines(order);
            order_ = order;
        }
        Loops loops = letters_;
        for (std::vector<Vec2>& loop : loops) {
            for (Vec2& point : loop) point *= size();
        }
        return geometry::ExtrusionSource{.loops = std::move(loops),
                                         .extrusion = {.depth = depth().value_or(size() / 5)},
                                         .text = order.text};
    }
    void fill_instance(Instance& instance, bool actor_has_color) const override {
        require(!text().is_nil(), "has no `text=`");
        ProceduralShape::fill_instance(instance, actor_has_color);
    }

    Slot<Value> text;
    Slot<double> size{1};
    Slot<std::optional<double>> depth;
    Slot<std::string> font;
    Slot<bool> bold;
    Slot<TextAnchor> align{TextAnchor::center};

private:
    mutable TextOutlineRequest order_;
    mutable Loops letters_;
};

}  // namespace

void declare_drawn_shapes(Director& director) {
    constexpr const char* holes = "Loops of points inside it, or CURVEs.";
    ClassBuilder<Polygon>(director, "SHAPE", "A flat face, which may be concave and have holes.")
        .slot("points", &Polygon::points, "Its corners, or a CURVE.", position_options)
        .slot("holes", &Polygon::holes, holes, position_options);
    ClassBuilder<IndexedMesh>(director, "SHAPE", "Faces that share a list of points.")
        .slot("points", &IndexedMesh::points, "Its points.", position_options)
        .slot("faces", &IndexedMesh::faces, "For each, the numbers of its points, from 0.",
              {.limits = not_negative})
        .slot(
            "colors", &IndexedMesh::colors,
            "One for each point, for each face, or for each corner of each face in turn: the first of those "
            "that fits their number.",
            {.blend = Blend::color})
        .slot("normals", &IndexedMesh::normals,
              "Directions to shade by, counted as `colors` are. With none, they follow from the faces.")
        .slot("uvs", &IndexedMesh::uvs,
              "Texture coordinates (u, v), for each point or for each corner. (0, 0) is a picture's bottom "
              "left.",
              {.limits = Limits{-1e6, 1e6}})
        .slot("crease_angle", &IndexedMesh::crease_angle,
              "Faces that meet at less than this are shaded as one smooth surface.",
              {"degrees", Limits{0, 180}});
    ClassBuilder<Tube>(director, "SHAPE", "A round tube along a path.")
        .slot("path", &Tube::path, "Points, or a CURVE.", position_options)
        .slot("radius", &Tube::radius, "One, or one for each point.", length_options)
        .slot("smooth", &Tube::smooth,
              "Whether it curves through the points. Otherwise it has mitred corners.")
        .slot("closed", &Tube::closed, "Whether it goes on from the last point to the first.")
        .slot("capped", &Tube::capped, "Whether its ends are shut.");
    ClassBuilder<ExtrudedShape>(director, "SHAPE",
                                "An outline in x and y, drawn out along z and centred there.")
        .slot("outline", &ExtrudedShape::outline, "Points (x, y), or a CURVE.", position_options)
        .slot("holes", &ExtrudedShape::holes, holes, position_options)
        .slot("depth", &ExtrudedShape::depth, "Its length along z.", length_options)
        .slot("twist", &ExtrudedShape::twist, "How far its front is turned.",
              {"degrees", Limits{-36000, 36000}})
        .slot("taper", &ExtrudedShape::taper, "The size of its front, as against its back.",
              {.limits = Limits{0, 1000}})
        .slot("capped", &ExtrudedShape::capped, "Whether its ends are shut.");
    ClassBuilder<SolidText>(director, "SHAPE",
                            "Solid letters that face z. The first line stands on the x axis.")
        .slot("text", &SolidText::text, "What it says. It may have several lines.")
        .slot("size", &SolidText::size, "The size of the type. Capitals are about 0.7 of it high.",
              length_options)
        .slot("depth", &SolidText::depth, "Along z. With nil, a fifth of the size.", length_options)
        .slot("font", &SolidText::font, &SolidText::font, &SolidText::set_font,
              "An installed family. Unless set, Inter.")
        .slot("bold", &SolidText::bold, "Whether it is bold.")
        .slot("align", &SolidText::align, "Which part of each line is at x = 0.");
    IdleRules<IndexedMesh>(director).only_if(
        {"crease_angle"}, [](IndexedMesh& mesh) { return mesh.normals().empty(); }, "it has `normals=`");
    IdleRules<Tube>(director).only_if(
        {"capped"}, [](Tube& tube) { return !tube.closed(); }, "it is `closed`, and so has no ends");
}

}  // namespace oscar::classes
