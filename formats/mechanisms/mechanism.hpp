#pragma once

// A robot as a tree of links and joints, as a URDF file describes it, with forward and inverse kinematics.

#include <map>
#include <span>

#include "base/source.hpp"
#include "formats/input/data_file.hpp"
#include "stage/color/color.hpp"

namespace oscar::formats {

struct Mechanism {
    enum class JointType : std::uint8_t { fixed, revolute, continuous, prismatic, planar, floating };

    struct Joint {
        std::string name;
        JointType type = JointType::fixed;
        Pose origin;
        Vec3 axis{1, 0, 0};
        Range limits;     ///< Empty for an unlimited joint.
        int leader = -1;  ///< The link whose joint this mimics, or -1. A leader never mimics.
        double multiplier = 1;
        double offset = 0;
        std::vector<int> followers;  ///< The links whose joints mimic this joint.

        bool has_one_value() const { return type >= JointType::revolute && type <= JointType::prismatic; }
        bool is_rotational() const { return type == JointType::revolute || type == JointType::continuous; }
    };
    struct Visual {
        enum class Kind : std::uint8_t { box, cylinder, capsule, sphere, mesh };

        Kind kind = Kind::mesh;
        Pose origin;
        Vec3 size{1};  ///< A box's edges, a radius and a length, or a mesh's scale.
        std::string mesh;
        std::optional<Color> color;
        double opacity = 1;
        std::string texture;
        SourceSpan span;
    };
    struct Link {
        std::string name;
        int parent = -1;  ///< The index of an earlier link, or -1 for the root.
        Joint joint;      ///< Joins the link to its parent. The root's is floating and unnamed.
        std::vector<Visual> visuals;
    };

    /// For each link, the values of its joint: one; (x, y, angle) in a plane; or x, y, z and a quaternion.
    using State = std::vector<std::vector<double>>;

    State rest_state() const;
    /// The link that tells where the mechanism is: the root, unless that is only a frame from which joints
    /// carry all the rest about.
    int trunk() const;
    /// The value of a link's joint. For a mimic joint it is computed from the leader's.
    double joint_value(int link, const State& state) const;
    /// The pose of a link relative to its parent.
    Pose local_pose(int link, const State& state) const;
    /// As above, given the values of the link's joint or, for a mimic joint, of its leader.
    Pose local_pose(int link, std::span<const double> values) const;
    Pose pose_in_base(int link, const State& state) const;
    std::vector<Pose> local_poses(const State& state) const;
    /// The index of the joint's child link, or -1 if no joint has this name.
    int link_of_joint(const std::string& name) const;
    /// The links whose joints have one degree of freedom and mimic no other joint.
    std::vector<int> driven_links() const;

    std::vector<Link> links;
    std::vector<int> joints;  ///< The links whose joints are not fixed, in the file's order.
    std::map<std::string, int> links_by_joint;
};

inline std::vector<std::string> names_of(Mechanism::JointType /*tag*/) {
    return {"fixed", "revolute", "continuous", "prismatic", "planar", "floating"};
}

std::vector<double> pose_to_values(const Pose& pose);

/// Whether the file starts like a URDF file.
bool is_urdf_file(const DataFile& file);
/// Defined in the late-loaded library `urdf`.
Mechanism read_urdf(const std::string& path, const std::string& bytes);

/// Resolves a file name, such as `package://arm/meshes/base.stl`, that the URDF file at `urdf` uses. If no
/// such file exists, `searched` lists the paths that were tried.
std::optional<std::string> find_robot_file(const std::string& name, const std::string& urdf,
                                           std::vector<std::string>& searched);

/// Where a link should be, in the base's coordinates.
struct IkGoal {
    int link = 0;
    Vec3 position{0};
    std::optional<Quat> rotation;
};

/// Moves the joints as little as possible, within their limits. If the goal is out of reach, returns false
/// and leaves the closest pose found.
bool solve_ik(const Mechanism& mechanism, const IkGoal& goal, Mechanism::State& state);

}  // namespace oscar::formats
