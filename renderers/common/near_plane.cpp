#include "renderers/common/near_plane.hpp"

#include <map>

#include "base/archive.hpp"
#include "geometry/caps/caps.hpp"
#include "geometry/caps/clip_operations.hpp"
#include "geometry/caps/shells.hpp"
#include "geometry/shapes/procedural_shapes.hpp"

namespace oscar::renderers {
namespace {

class NearPlaneCutter {
public:
    using Object = Scenery::SceneInstance;

    NearPlaneCutter(const Scenery& scenery, bool has_caps)
        : objects_(scenery.instances), near_(scenery.depths.low), has_caps_(has_caps) {
        std::map<const Geometry*, Bounds> known;
        for (const Object& object : objects_) {
            const Geometry& shape = *object.geometry;
            const auto [own, is_new] = known.try_emplace(&shape);
            if (is_new) {
                const Bounds box = shape.common().bounds().grown(shape.sphere_radius());
                own->second = {box.low - shape.common().origin, box.high - shape.common().origin};
            }
            boxes_.push_back(own->second.transformed(object.transform));
        }
        find_depths();
    }

    std::vector<Object> cut() {
        for (std::size_t first = 0, last = 0; first < objects_.size(); first = last) {
            const Instance& instance = *objects_[last++].instance;
            while (last < objects_.size() && geometry::may_share_caps(instance, *objects_[last].instance))
                ++last;
            cut_model(first, last);
        }
        return std::move(rest_);
    }

private:
    /// From this fraction of the way to the focal point, the plane is taken to be meant as a section.
    static constexpr double section_depth = 0.25;

    /// Each is cut a little behind the plane, where no renderer clips its cap, and the larger ones farther.
    void find_depths() {
        const double reach = std::max(near_, 0.1);
        std::vector<Bounds> sections(boxes_.size());
        for (std::size_t i = 0; i < boxes_.size(); ++i) {
            if (!is_reached(i) || -boxes_[i].low.z < near_) continue;
            sections[i] = {{glm::clamp(Vec2(boxes_[i].low), -reach, reach), 0},
                           {glm::clamp(Vec2(boxes_[i].high), -reach, reach), 0}};
        }
        depths_ = geometry::stacking_depths(sections);
        for (std::size_t i = 0; i < depths_.size(); ++i)
            depths_[i] += near_ + 1e-4 * reach + 1e-6 * boxes_[i].radius();
    }

    bool is_reached(std::size_t i) const {
        const Instance& instance = *objects_[i].instance;
        return -boxes_[i].high.z <= near_ && !instance.is_ground && !instance.shows_only_shadows;
    }
    bool stays(std::size_t i) const { return near_ < section_depth && boxes_[i].high.z > 0; }

    static geometry::Clip clip_for(const Object& object, double depth, bool has_caps) {
        const Mat4 transform = object.transform * translation(-object.geometry->common().origin);
        return {geometry::CutPlane{{0, 0, 1}, -depth}.before(transform), has_caps};
    }

    static bool holds_camera(const Object& object, const Bounds& box) {
        if (glm::clamp(Vec3(0), box.low, box.high) != Vec3(0)) return false;
        const Vec3 eye = glm::inverse(object.transform)[3];
        if (const auto* mesh = object.geometry->get_if<TriangleMesh>()) return geometry::encloses(*mesh, eye);
        const SharedArray<Vec3f>& points = object.geometry->common().points;
        return points.size() == 1 && glm::distance(eye, Vec3(points[0])) < object.geometry->sphere_radius();
    }

    /// `piece` tells the instances apart that are made from one.
    void add(Object object, Geometry shape, int piece) {
        if (!has_surface(shape)) return;
        if (piece > 0) object.identity = hash_of(object.identity, piece).low;
        object.geometry = std::make_shared<const Geometry>(std::move(shape));
        rest_.push_back(std::move(object));
    }

    void cut_object(std::size_t i, double depth, bool has_caps) {
        const Object& object = objects_[i];
        const bool is_crossed = -boxes_[i].low.z > near_;
        const bool is_left_alone = !is_reached(i) || holds_camera(object, boxes_[i]);
        if (is_left_alone || stays(i)) rest_.push_back(object);
        if (is_left_alone || !is_crossed) return;
        const geometry::Clip clip = clip_for(object, depth, has_caps);
        const bool draws_lines = object.instance->material.pixel_width > 0;
        if (stays(i)) {
            if (has_caps && !draws_lines) add(object, geometry::CapsOp{clip}.apply(*object.geometry), 1);
            return;
        }
        add(object, geometry::ClipOp{clip, draws_lines}.apply(*object.geometry), 0);
        if (!draws_lines) add(object, geometry::CutParticlesOp{clip}.apply(*object.geometry), 1);
    }

    /// The open meshes among a model's, if there are several and the plane crosses any.
    std::vector<std::size_t> open_meshes_among(std::size_t first, std::size_t last) const {
        std::vector<std::size_t> open;
        bool is_crossed = false;
        for (std::size_t i = first; i < last; ++i)
            is_crossed = is_crossed || (is_reached(i) && -boxes_[i].low.z > near_);
        for (std::size_t i = first; i < last && last - first > 1 && is_crossed && has_caps_; ++i) {
            const auto* mesh = objects_[i].geometry->get_if<TriangleMesh>();
            if (mesh != nullptr && !geometry::is_closed(*mesh)) open.push_back(i);
        }
        if (open.size() < 2) open.clear();
        return open;
    }

    /// Cuts the meshes that a model has for its materials.
    void cut_model(std::size_t first, std::size_t last) {
        const std::vector<std::size_t> open = open_meshes_among(first, last);
        CompoundSource join;
        std::vector<GeometryPtr> meshes;
        Bounds box;
        double depth = 0;
        for (const std::size_t i : open) {
            meshes.push_back(objects_[i].geometry);
            const Color& color = objects_[i].instance->material.color;
            join.operands.push_back(
                {.color = geometry::plain_color_of(meshes.back()->as<TriangleMesh>(), color)});
            box.add(boxes_[i]);
            depth = std::max(depth, depths_[i]);
        }
        if (!open.empty()) {
            const auto opacity_of = [&](std::size_t i) { return objects_[i].instance->material.opacity; };
            Object whole = objects_[std::ranges::max(open, {}, opacity_of)];
            const Vec3 origin = whole.geometry->common().origin;
            whole.geometry = std::make_shared<const Geometry>(geometry::compound_shape(join, meshes));
            whole.transform *= translation(whole.geometry->common().origin - origin);
            if (holds_camera(whole, box)) {
                rest_.insert(rest_.end(), &objects_[first], &objects_[last - 1] + 1);
                return;
            }
            add(whole, geometry::CapsOp{clip_for(whole, depth, true)}.apply(*whole.geometry), 2);
        }
        for (std::size_t i = first; i < last; ++i) {
            const bool is_joined = std::ranges::binary_search(open, i);
            cut_object(i, is_joined ? depth : depths_[i], has_caps_ && !is_joined);
        }
    }

    const std::vector<Object>& objects_;
    double near_;
    bool has_caps_;
    std::vector<Bounds> boxes_;  ///< In camera space.
    std::vector<double> depths_;
    std::vector<Object> rest_;
};

}  // namespace

void cut_at_near_plane(Scenery& scenery) {
    if (!scenery.shot.camera.clipping || (scenery.depths.low <= 0 && !scenery.is_orthographic)) return;
    scenery.instances = NearPlaneCutter(scenery, scenery.shot.camera.has_caps).cut();
}

}  // namespace oscar::renderers
