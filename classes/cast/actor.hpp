#pragma once

#include "classes/cast/actor_body.hpp"
#include "classes/common/cast_member.hpp"
#include "classes/common/conversions.hpp"
#include "classes/materials/material.hpp"
#include "director/references.hpp"

namespace oscar {

/// What an actor must know of the picture that it is drawn for.
struct Staging {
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
        Vec3 turned{0};  ///< The sum of its turns about its own axes.
        bool operator==(const Rotation&) const = default;
    };

    Actor() = default;

    Vec3 orientation() const { return rotation().angles; }
    void set_orientation(const Vec3& angles) { rotation.set({rotation_from_angles(angles), angles, true}); }
    Quat quaternion() const { return rotation().quaternion; }
    void set_quaternion(const Quat& turn) { rotation.set({turn, angles_of(turn)}); }

    /// Itself, its parent, and so on up: to the top, or to the first that `is_last`.
    std::vector<const Actor*> lineage(const std::function<bool(const Actor*)>& is_last = {}) const;
    Mat4 world_transform() const;
    Vec3 world_position() const;
    /// What it would be with this position and rotation.
    Mat4 local_transform(const Vec3& place, const Quat& turn) const;
    /// Whether it and all above it are on.
    bool is_shown() const;
    virtual bool is_ground() const { return false; }

    /// Its modeler or, if it has none, its body's shapes.
    std::vector<Part> parts() const;
    virtual void add_instances(const Staging& staging, std::vector<Instance>& instances) const;
    /// Whether it or one above it has more than a pose and a scale.
    bool is_skewed() const;
    void set_matrix(const std::optional<Mat4>& given);

    std::vector<std::string> part_names() const;
    /// The first call makes a child of each part of its modeler, and it draws nothing itself from then on.
    Actor* part(const PartName& wanted);

    void set_body(const Ref<ActorBody>& given);
    /// Null if it has none. One that another actor has too is first replaced by a copy.
    ActorBody* own_body();
    void on_made() override;
    void on_deleted() override;
    void trace(Tracer& tracer) const override;
    std::string description() const override;
    void restate(Restatement& restatement) const override;
    bool is_part() const override { return !role.empty(); }

    /// In the world: a point of its modeler or, with none, its middle.
    Vec3 place_of(const std::optional<Vec3>& point) const;
    /// In the world, of its own modeler: now or, with `whole_scene`, wherever its data will take it.
    Bounds own_bounds(bool whole_scene) const;
    /// Of the shown ones among `actors` and all their descendants.
    static Bounds bounds_of(Director& director, const std::vector<Actor*>& actors, bool whole_scene);
    /// The same for each of them by itself.
    static std::vector<Bounds> bounds_of_each(Director& director, const std::vector<Actor*>& actors,
                                              bool whole_scene);
    /// Of it and its shown descendants now, to the last corner.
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
    Slot<bool> inherits;
    Slot<Vec3> skew{Vec3(0)};
    Slot<std::optional<Mat4>> matrix;
    Slot<bool> closed;
    Slot<std::vector<Value>> mounts;
    /// What has picked it up. Physics lets it go along meanwhile.
    Slot<Ref<Actor>> carrier;
    bool is_carried() const { return carrier().get() != nullptr && carrier().get() == parent().get(); }
    /// For messages, if it has no name: "the link "elbow" of the ROBOT `arm`".
    std::string role;
    /// Whether it is a fixed part of its parent, such as a link or a mount, and none of that one's contents.
    bool is_fixture = false;
    bool is_mount_frame = false;  ///< It stands between a mount's actor and what the mount holds.
    bool has_carried = false;
    /// What it is the deputy of, as a robot's base is.
    Object* principal = nullptr;
    /// What scripts know it as.
    Object* face() { return principal != nullptr ? principal : this; }
    /// Counts a director's actors that have been deleted. It is a `Director::class_state`.
    struct Deletions {
        std::uint64_t count = 0;
    };
    /// Those that may want it.
    std::vector<Object*> activities;
    /// Where it is only a frame for others: the child whose middle counts as its own.
    Ref<Actor> heart;
    /// In its own coordinates, where a liaison or cues will take its children in this scene.
    Bounds envelope;

    /// The positions that a liaison will give it in this scene.
    Bounds travel;
    /// Those that cues will.
    std::vector<Vec3> destinations;

    /// Where it is drawn, if that is not where its slots say: a kinematic body gets there a tick later.
    std::optional<Mat4> drawn_transform;

protected:
    Mat4 transform_to_draw() const;
    /// With what it inherits.
    Coat coat() const;
    /// For an actor that has no modeler.
    Material plain_look() const;
    explicit Actor(const Color& own_color, double own_opacity = 1) : color(own_color), opacity(own_opacity) {}
    /// In its own coordinates.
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
    static std::vector<const Actor*> families_of(Director& director, const std::vector<const Actor*>& actors);
    bool is_apart() const;
    void adopt(const NamedPart& part, const std::vector<NamedPart>& all);
    /// Whether it is a part of a model that its actor no longer has.
    bool is_left_over() const { return whole_ != nullptr && !whole_->is_apart(); }
    /// Whether it is off, left over, or inside what is closed.
    bool is_hidden() const;
    void take_apart();
    void put_together();

    Slot<std::vector<NamedPart>> parts_;
    Ref<Modeler> divided_;
    int divided_edition_ = 0;
    const Actor* whole_ = nullptr;
};

}  // namespace oscar
