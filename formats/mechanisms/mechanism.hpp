#pragma once

#include <map>
#include <span>

#include "base/source.hpp"
#include "formats/input/data_file.hpp"
#include "stage/color/color.hpp"

namespace oscar {

/// Links that are joined in a tree, as a URDF file describes them.
struct Mechanism {
    enum class Freedom : std::uint8_t { fixed, revolute, continuous, prismatic, planar, floating };

    struct Joint {
        std::string name;
        Freedom freedom = Freedom::fixed;
        Pose origin;
        Vec3 axis{1, 0, 0};
        Range limits;     ///< Empty if it has none.
        int leader = -1;  ///< The link whose joint it mimics. That one mimics none.
        double multiplier = 1;
        double offset = 0;
        std::vector<int> followers;  ///< The links whose `leader` it is.

        bool has_one_value() const { return freedom >= Freedom::revolute && freedom <= Freedom::prismatic; }
        bool turns() const { return freedom == Freedom::revolute || freedom == Freedom::continuous; }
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
        Place place;
    };
    struct Link {
        std::string name;
        int parent = -1;  ///< An earlier one.
        Joint joint;      ///< To its parent. That of the root floats, and has no name.
        std::vector<Visual> visuals;
    };

    /// For each link, the values of its joint: one; (x, y, angle) in a plane; or x, y, z and a quaternion.
    using State = std::vector<std::vector<double>>;

    State rest() const;
    /// With that of a joint that mimics another worked out.
    double value_of(int link, const State& state) const;
    /// From its parent.
    Pose local_pose(int link, const State& state) const;
    /// The same from the values of its own joint, or of the one that it mimics.
    Pose local_pose(int link, std::span<const double> values) const;
    Pose pose_in_base(int link, const State& state) const;
    std::vector<Pose> local_poses(const State& state) const;
    /// -1 if there is none.
    int link_of_joint(const std::string& name) const;
    /// Those with one value that is their own.
    std::vector<int> driven() const;

    std::vector<Link> links;
    std::vector<int> joints;  ///< The links of those that move, in the file's order.
    std::map<std::string, int> links_by_joint;
};

inline std::vector<std::string> names_of(Mechanism::Freedom /*tag*/) {
    return {"fixed", "revolute", "continuous", "prismatic", "planar", "floating"};
}

std::vector<double> values_of(const Pose& pose);

/// Whether it starts as a URDF does.
bool holds_robot(const DataFile& file);
/// In the late library `urdf`.
Mechanism read_urdf(const std::string& path, const std::string& bytes);

/// The file that a URDF at `urdf` means by a name, such as `package://arm/meshes/base.stl`. If there is none
/// it gives nothing, and `searched` has the places that were tried.
std::optional<std::string> find_robot_file(const std::string& name, const std::string& urdf,
                                           std::vector<std::string>& searched);

/// Where a link should be, in the base's coordinates.
struct Goal {
    int link = 0;
    Vec3 position{0};
    std::optional<Quat> rotation;
};

/// Moves joints as little as it can, and within their limits. False if it only comes as near as it can.
bool reach_goal(const Mechanism& mechanism, const Goal& goal, Mechanism::State& state);

}  // namespace oscar
