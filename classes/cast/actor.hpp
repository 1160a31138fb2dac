#pragma once

// ACTOR, a node of the scene graph: a modeler's shape with a transform, an appearance and a parent. Each shot
// calls `add_instances` on the shown actors. actor_parts.cpp has copying, saving and the splitting of a model
// into child actors.

#include "classes/cast/actor_body.hpp"
#include "classes/common/cast_member.hpp"
#include "classes/common/conversions.hpp"
#include "classes/materials/material.hpp"
#include "director/references.hpp"

namespace oscar::classes {

/// The properties of the shot that an actor needs to make its instances.
struct DrawContext {
    Vec3 up;
    Quality quality;
};

class Actor : public CastMember {
public:
    static constexpr const char* class_name = "ACTOR";

    /// The angles are kept as they were set, so that 720 degrees stays two turns.
    struct Rotation {
        Quat quaternion{1, 0, 0, 0};
        Vec3 angles{0};
        bool are_angles_given = false;
        Vec3 accumulated_angles{0};  ///< The sum of its rotations about its own axes, in degrees.
        bool operator==(const Rotation&) const = default;
    };

    Actor() = default;

    Vec3 orientation() const { return rotation().angles; }
    void set_orientation(const Vec3& angles) { rotation.set({rotation_from_angles(angles), angles, true}); }
    Quat quaternion() const { return rotation().quaternion; }
    void set_quaternion(const Quat& turn) { rotation.set({turn, angles_of(turn)}); }

    /// This actor and its ancestors, up to the root or the first that `is_last` accepts. Throws on a cycle.
    std::vector<const Actor*> ancestry(const std::function<bool(const Actor*)>& is_last = {}) const;
    Mat4 world_transform() const;
    /// The actor that tells where this one is: its `center_child`, or else itself.
    const Actor& located_by() const;
    Vec3 world_position() const;
    /// The local transform that the actor would have with this position and rotation.
    Mat4 local_transform(const Vec3& offset, const Quat& quat) const;
    /// Whether neither this actor nor any ancestor is hidden.
    bool is_shown() const;
    virtual bool is_ground() const { return false; }

    /// Its modeler or, if it has none, its body's shapes.
    std::vector<Part> parts() const;
    virtual void add_instances(const DrawContext& draw_context, std::vector<Instance>& instances) const;
    /// Whether this actor or an ancestor has a `skew` or a `matrix`.
    bool is_skewed() const;
    void set_matrix(const std::optional<Mat4>& given);

    std::vector<std::string> part_names() const;
    /// The child actor for a named part of the modeler. The first call splits the model into such children,
    /// and from then on this actor draws nothing itself.
    Actor* part(const PartName& wanted);
    bool is_split() const;

    void set_body(const Ref<ActorBody>& given);
    /// The actor's body, or null. A body shared with another actor is first replaced by a copy.
    ActorBody* own_body();
    void on_made() override;
    void on_copied(const Object& original, bool is_part, Copier& copier) override;
    void on_deleted() override;
    void trace(Tracer& tracer) const override;
    std::string description() const override;
    void on_save(SaveInstructions& instructions) const override;
    bool is_part() const override { return !role.empty(); }

    /// The world position of a point in the modeler's coordinates, by default the centre of its bounds.
    Vec3 world_point(const std::optional<Vec3>& point) const;
    /// World bounds without the children: now or, with `whole_scene`, wherever its data will take it.
    Bounds own_bounds(bool whole_scene) const;
    /// The world bounds of `actors` and their shown descendants together.
    static Bounds bounds_of(Director& director, const std::vector<Actor*>& actors, bool whole_scene);
    /// As `bounds_of`, but separately for each actor's subtree.
    static std::vector<Bounds> bounds_of_each(Director& director, const std::vector<Actor*>& actors,
                                              bool whole_scene);
    /// The present world bounds of the actor and its shown descendants, fitted to their vertices.
    Bounds tight_bounds() const;

    Slot<Ref<Modeler>> modeler;
    Slot<Ref<Modeler>> draft_modeler;
    Slot<Ref<Actor>> parent;
    Slot<Ref<ActorBody>> body;
    Slot<Vec3> position{Vec3(0)};
    Slot<Vec3> origin{Vec3(0)};
    Slot<Rotation> rotation;
    Slot<Extents> scale;
    Slot<Color> color{Color{Vec3(0.42, 0.6, 0.82)}};
    Slot<double> opacity{1};
    Slot<MaterialChoice> material;
    Slot<bool> all_layers;
    Slot<bool> inherits;
    Slot<Vec3> skew{Vec3(0)};
    Slot<std::optional<Mat4>> matrix;
    Slot<bool> closed;
    Slot<std::vector<Value>> mounts;
    /// The actor that has picked this one up. Meanwhile physics lets it follow the carrier.
    Slot<Ref<Actor>> carrier;
    bool is_carried() const { return carrier().get() != nullptr && carrier().get() == parent().get(); }
    /// Describes an unnamed actor in messages: "the link "elbow" of the ROBOT `arm`".
    std::string role;
    /// Whether it is a fixed part of its parent, such as a link or a mount, rather than its contents.
    bool is_fixture = false;
    bool is_mount_frame = false;  ///< It stands between a mount's actor and what the mount holds.
    bool has_carried = false;
    /// The object that this actor stands in for, as a robot's base does for the robot. May be null.
    Object* represented_object = nullptr;
    /// The object by which scripts know this actor.
    Object* script_object() { return represented_object != nullptr ? represented_object : this; }
    /// Counts a director's actors that have been deleted. It is a `Director::class_state`.
    struct Deletions {
        std::uint64_t count = 0;
    };
    /// The ACTIVITY cues that compete for this actor.
    std::vector<Object*> activities;
    /// For an actor that only groups others: the descendant whose place counts as its own.
    Slot<Ref<Actor>> center_child;
    /// In its own coordinates, where a liaison or cues will take its children in this scene.
    Bounds children_bounds;

    /// The positions that a liaison will give it in this scene.
    Bounds travel_bounds;
    /// In the world, where a liaison that has been tried out will take its shape in this scene.
    Bounds foreseen_bounds;
    /// The positions that cues will give it in this scene.
    std::vector<Vec3> destinations;

    /// Overrides the world transform for drawing: a kinematic body reaches its slots' pose a tick late.
    std::optional<Mat4> drawn_transform;

protected:
    Mat4 transform_to_draw() const;
    /// The actor's colour, opacity and material, including what it inherits.
    MaterialOverride material_override() const;
    /// The material of an actor that draws without a modeler.
    Material plain_material() const;
    explicit Actor(const Color& own_color, double own_opacity = 1) : color(own_color), opacity(own_opacity) {}
    /// The bounds of the actor's shapes, in its own coordinates.
    virtual Bounds shape_bounds(bool whole_scene) const;

private:
    struct NamedPart {
        std::string name;
        int parent;
        Actor* actor;

        bool operator==(const NamedPart&) const = default;
    };

    Mat4 local_transform() const { return local_transform(position(), quaternion()); }
    /// `actors` and their shown descendants.
    static std::vector<const Actor*> with_descendants(Director& director,
                                                      const std::vector<const Actor*>& actors);
    void adopt(const NamedPart& part, const std::vector<NamedPart>& all);
    /// Whether this is a part of a model that its owner no longer has.
    bool is_stale_part() const { return part_owner_ != nullptr && !part_owner_->is_split(); }
    /// Whether it is off, a stale part, or inside a closed container.
    bool is_hidden() const;
    void split_into_parts();
    void remove_parts();

    Slot<std::vector<NamedPart>> parts_;
    Ref<Modeler> split_modeler_;
    int split_version_ = 0;
    const Actor* part_owner_ = nullptr;
};

}  // namespace oscar::classes
