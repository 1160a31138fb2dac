#include <fmt/core.h>

#include "base/text.hpp"
#include "classes/shapes/compounds.hpp"
#include "director/native/class_builder.hpp"
#include "formats/mechanisms/bvh.hpp"
#include "liaisons/mechanisms/rig.hpp"

namespace oscar::liaisons {
namespace {

/// Colours the left and right sides differently, so that a gait is easy to follow.
Color color_of_side(const std::string& name) {
    const std::string lower = lower_case(name.substr(name.rfind(':') + 1));
    const auto is_on = [&](const std::string& side) {
        const bool has_initial =
            lower.size() > 2 &&
            ((lower[0] == side[0] && name[name.size() - lower.size() + 1] < 'a') ||
             (lower.back() == side[0] && !std::isalnum(static_cast<unsigned char>(lower[lower.size() - 2]))));
        return has_initial || lower.find(side) != std::string::npos;
    };
    return Color::from_hex(is_on("left") ? 0x3B82C4 : (is_on("right") ? 0xE8833A : 0xB9C0CC));
}

class Mocap final : public Rig {
public:
    static constexpr const char* class_name = "MOCAP";

    std::span<const double> known_times() const override { return capture().times; }
    bool is_open() const override { return false; }
    bool pull() const override { return false; }
    std::string time_unit() const override { return "s"; }

    void on_made() override {
        Rig::on_made();
        if (capture_) set_radius(radius());  // a copy's bones stretch by themselves
    }
    void trace(Tracer& tracer) const override {
        Rig::trace(tracer);
        for (const Bone& bone : bones_) tracer.mark(bone.piece);
    }
    void prepare() override {
        if (capture_ && will_move()) base().children_bounds = motion_bounds();
    }

    formats::Inspection inspect() const override {
        formats::Inspection found = inspect_times("motion capture", "BVH", "s");
        found.parts = link_names();
        found.points = found.parts.size();
        for (std::size_t i = 0; i < found.parts.size(); ++i) {
            const Mat4 transform = link({found.parts[i]})->world_transform();
            found.bounds.add(Vec3(transform[3]));
            for (const Vec3& end : capture().joints[i].end_sites)
                found.bounds.add(transform_point(transform, end));
        }
        found.measures = {{"joints", found.points}, {"channels", capture().channels}};
        return found;
    }

    Starter starter() const override {
        Starter script{.name = "figure"};
        script.add_field_list_comment(link_names(), "`[figure link: NAME]`, which gives an actor");

        const Bounds all = motion_bounds();
        const Bounds first = bounds_in(capture().poses_at(0));
        const Vec3 size = first.high - first.low;
        const bool is_z_up = size.z > 1.5 * size.y && std::abs(all.low.z) < 0.2 * size.z;
        add_floor_and_camera(script, all, is_z_up ? 2 : 1);
        return script;
    }

    void set_radius(std::optional<double> chosen) {
        radius.set(chosen);
        if (!capture_) return;

        build_skeleton(false);
        apply();
    }

    Slot<std::optional<double>> radius;

private:
    /// The bone that leads to a joint. It is stretched when the joint's channels move the joint.
    struct Bone {
        int joint;
        classes::Piece* piece;
        Vec3 end;
    };

    const formats::MotionCapture& capture() const {
        data_name();  // for its error
        return *capture_;
    }

    Bounds motion_bounds() const {
        Bounds all;
        for (const std::size_t step : sampled_steps()) all.add(bounds_in(capture().poses_at(step)));
        return all;
    }

    DataName open(const DataName& data) override {
        if (files_of(data)(1)) throw Error("a MOCAP reads one file");
        capture_ = std::make_shared<const formats::MotionCapture>(
            formats::MotionCapture::read(files_of(data)(0).value(), director().notices));
        build_skeleton(true);
        return data;
    }

    /// Its shape is 1 across and 1 long until it is scaled.
    classes::Piece& piece_of(const char* shape, double thickness, const Color& color) const {
        auto& piece = director().make<classes::Piece>();
        piece.modeler.set(Ref<classes::Modeler>(&director().make<Object>(shape)));
        piece.scale.set({Vec3(2 * thickness)});
        piece.color.set(color);
        piece.is_from_file = true;
        return piece;
    }

    static void stretch(classes::Piece& bone, const Vec3& end) {
        bone.position.set(end / 2.0);
        bone.scale.set({{bone.scale().xyz.x, glm::length(end), bone.scale().xyz.z}});
        if (end != Vec3(0)) bone.orientation.set(angles_of(rotation_between({0, 1, 0}, end)));
    }

    /// A fiftieth of the longest path from the root to a tip.
    double default_thickness(const std::vector<Pose>& poses) const {
        std::vector<double> depths;
        for (const formats::MotionCapture::Joint& joint : capture_->joints)
            depths.push_back(
                joint.parent < 0 ? 0 : depths[joint.parent] + glm::length(poses[depths.size()].position));
        return std::ranges::max(depths) > 0 ? std::ranges::max(depths) / 50 : 1;
    }

    void build_skeleton(bool is_new) {
        const std::vector<formats::MotionCapture::Joint>& joints = capture_->joints;
        const std::vector<Pose> poses = capture_->poses_at(0);
        std::vector<std::vector<Value>> pieces(joints.size());
        // Short bones, such as fingers, are thinner.
        const auto thickness_for = [&, max_thickness = default_thickness(poses)](const Vec3& end) {
            return radius().value_or(std::clamp(glm::length(end) / 4, max_thickness / 4, max_thickness));
        };
        std::vector<double> widest(joints.size(), thickness_for(Vec3(0)));
        bones_.clear();
        const auto add_bone = [&](int from, const Vec3& end, const Color& color) {
            const double thickness = thickness_for(end);
            classes::Piece& bone = piece_of("CYLINDER", thickness, color);
            stretch(bone, end);
            widest[from] = std::max(widest[from], thickness);
            pieces[from].emplace_back(&bone);
            return &bone;
        };
        for (int i = 0; i < std::ssize(joints); ++i) {
            const Color color = color_of_side(joints[i].name);
            if (joints[i].parent >= 0)
                bones_.push_back(
                    {i, add_bone(joints[i].parent, poses[i].position, color), poses[i].position});
            for (const Vec3& end : joints[i].end_sites) {
                add_bone(i, end, color);
                classes::Piece& tip = piece_of("SPHERE", thickness_for(end), color);
                tip.position.set(end);
                pieces[i].emplace_back(&tip);
            }
        }
        std::vector<RigLink> links;
        for (std::size_t i = 0; i < joints.size(); ++i) {
            pieces[i].emplace_back(&piece_of("SPHERE", 1.45 * widest[i], Color::from_hex(0x39404D)));
            auto& assembly = director().make<classes::Assembly>();
            assembly.of.set(Refs<Object>(director().heap.list(std::move(pieces[i]))));
            links.push_back({joints[i].name, joints[i].parent, &assembly});
        }
        if (is_new)
            set_links(std::move(links));
        else
            reshape_links(links);
    }

    void apply() override {
        const auto [frame, fraction] = shown_moment();
        std::vector<Pose> poses = capture_->poses_at(frame);
        const std::vector<Pose> next = fraction > 0 ? capture_->poses_at(frame + 1) : std::vector<Pose>();
        for (std::size_t i = 0; i < next.size(); ++i)
            poses[i] = {glm::mix(poses[i].position, next[i].position, fraction),
                        slerp(poses[i].rotation, next[i].rotation, fraction)};
        for (int i = 0; i < std::ssize(poses); ++i) set_link_pose(i, poses[i]);
        for (Bone& bone : bones_) {
            Trial::keep(bone.end);
            if (std::exchange(bone.end, poses[bone.joint].position) != poses[bone.joint].position)
                stretch(*bone.piece, bone.end);
        }
        hide_if_ended();
    }

    std::shared_ptr<const formats::MotionCapture> capture_;
    std::vector<Bone> bones_;
};

}  // namespace

void declare_mocap(Director& director) {
    ClassBuilder<Mocap>(director, "RIG",
                        "A skeleton that moves as a BVH file says. Its left is blue and its right orange.")
        .slot("radius", &Mocap::radius, &Mocap::radius, &Mocap::set_radius,
              "Of its bones. With nil, one that suits each.", {.limits = Limits{0, 1e13}});
}

}  // namespace oscar::liaisons
