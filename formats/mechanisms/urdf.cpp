#include <console_bridge/console.h>
#include <fmt/core.h>
#include <urdf_parser/urdf_parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "base/late_library.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "formats/mechanisms/mechanism.hpp"
#include "formats/text/xml_file.hpp"

namespace oscar::formats {
namespace {

/// Collects urdfdom's errors: it skips what it cannot parse, and reports that only in its log.
class UrdfErrorLog final : public console_bridge::OutputHandler {
public:
    UrdfErrorLog() { console_bridge::useOutputHandler(this); }
    UrdfErrorLog(const UrdfErrorLog&) = delete;
    UrdfErrorLog& operator=(const UrdfErrorLog&) = delete;
    ~UrdfErrorLog() override { console_bridge::noOutputHandler(); }

    void log(const std::string& text, console_bridge::LogLevel level, const char* /*file*/,
             int /*line*/) override {
        if (level >= console_bridge::CONSOLE_BRIDGE_LOG_ERROR) messages.push_back(text);
    }

    std::vector<std::string> messages;
};

Vec3 vector_of(const urdf::Vector3& source) {
    return {source.x, source.y, source.z};
}

Pose pose_of(const urdf::Pose& source) {
    return {vector_of(source.position),
            {source.rotation.w, source.rotation.x, source.rotation.y, source.rotation.z}};
}

void remove_children(pugi::xml_node parent, const auto& is_unwanted) {
    for (pugi::xml_node child = parent.first_child(); !child.empty();) {
        const pugi::xml_node next = child.next_sibling();
        if (is_unwanted(std::string_view(child.name()))) parent.remove_child(child);
        child = next;
    }
}

/// urdfdom recurses over both the nesting of elements and the chain of links.
constexpr int max_element_depth = 50;
constexpr std::ptrdiff_t max_links = 10'000;

class DepthFinder final : public pugi::xml_tree_walker {
public:
    bool for_each(pugi::xml_node& node) override {
        if (depth() > max_element_depth) too_deep = node;
        return too_deep.empty();
    }

    pugi::xml_node too_deep;
};

class UrdfReader {
public:
    UrdfReader(const std::string& path, const std::string& bytes)
        : xml_(DataFile(path, bytes_in_memory(bytes), false), ""), robot_(xml_.document.child("robot")) {
        if (robot_.empty())
            throw error("this is no URDF file: it has no `<robot>`", xml_.document.document_element())
                .hint("OSCAR does not read SDF or MJCF");
        check_size_limits();
        remove_children(robot_, [](std::string_view name) {
            return name == "gazebo" || name == "ros2_control" || name == "transmission";
        });
        reject_xacro(path);
        normalize_dialects();
        strip_non_visual();
        for (const pugi::xml_node& link : robot_.children("link"))
            links_.emplace(link.attribute("name").value(), link);
    }

    Mechanism read() {
        const urdf::ModelInterfaceSharedPtr model = parse_model();
        std::vector<std::pair<const urdf::Link*, int>> queue{{model->getRoot().get(), -1}};
        std::map<std::string, int>& link_by_joint = mechanism_.links_by_joint;
        for (std::size_t next = 0; next < queue.size(); ++next) {
            const auto [link, parent] = queue[next];
            if (next >= model->links_.size() ||
                (parent >= 0 && link->getParent()->name != mechanism_.links[parent].name))
                throw error(
                    fmt::format("the link \"{}\" has two parents, but a URDF robot is a tree", link->name),
                    element("link", link->name));
            mechanism_.links.push_back({link->name, parent,
                                        parent < 0 ? Mechanism::Joint{.type = Mechanism::JointType::floating}
                                                   : joint_of(*link->parent_joint),
                                        visuals_of(*link)});
            if (parent >= 0) link_by_joint[mechanism_.links.back().joint.name] = static_cast<int>(next);
            for (const urdf::LinkSharedPtr& child : link->child_links) queue.emplace_back(child.get(), next);
        }
        for (const pugi::xml_node& element_node : robot_.children("joint")) {
            const std::string name = element_node.attribute("name").value();
            if (!link_by_joint.contains(name))
                throw error(fmt::format("the joint \"{}\" closes a loop, but a URDF robot is a tree", name),
                            element_node);
            Mechanism::Joint& joint = mechanism_.links[link_by_joint[name]].joint;
            if (joint.type != Mechanism::JointType::fixed) mechanism_.joints.push_back(link_by_joint[name]);
            if (joint.has_one_value()) resolve_mimic(joint, *model, element_node);
            if (joint.leader >= 0)
                mechanism_.links[joint.leader].joint.followers.push_back(link_by_joint[name]);
        }
        return std::move(mechanism_);
    }

private:
    Error error(const std::string& message, const pugi::xml_node& at) const {
        return Error(message).at(xml_.locate(at));
    }
    pugi::xml_node element(const char* kind, const std::string& name) const {
        return robot_.find_child_by_attribute(kind, "name", name.c_str());
    }

    void check_size_limits() {
        DepthFinder finder;
        if (!robot_.traverse(finder))
            throw error(fmt::format("elements are nested more than {} deep here", max_element_depth),
                        finder.too_deep);
        const auto links = robot_.children("link");
        if (std::distance(links.begin(), links.end()) > max_links)
            throw error(fmt::format("this robot has more than {} links", max_links), robot_);
    }

    void reject_xacro(const std::string& path) const {
        const pugi::xml_node macro = robot_.find_node([](const pugi::xml_node& node) {
            return std::string_view(node.name()).starts_with("xacro:") ||
                   std::any_of(node.attributes_begin(), node.attributes_end(),
                               [](const pugi::xml_attribute& item) {
                                   return std::string_view(item.value()).find("${") != std::string_view::npos;
                               });
        });
        if (macro.empty()) return;
        throw error("this is a xacro file, whose macros must be expanded first", macro)
            .hint("run `xacro " + path + " > robot.urdf`; it comes with ROS, or from `pip install xacro`");
    }

    /// PyBullet has capsules, and some exporters count colours up to 255.
    void normalize_dialects() {
        for (const pugi::xpath_node& found : robot_.select_nodes(".//geometry/capsule")) {
            found.node().set_name("cylinder");
            found.node().append_attribute("rounded") = true;
        }
        for (const pugi::xpath_node& found : robot_.select_nodes(".//material/color/@rgba")) {
            std::vector<double> rgba;
            for (const std::string_view word : split_words(found.attribute().value()))
                rgba.push_back(parse_number(word).value_or(-1));
            if (rgba.size() == 3) rgba.push_back(1);
            if (rgba.size() != 4 || !(std::ranges::min(rgba) >= 0 && std::ranges::max(rgba) <= 255))
                throw error("a colour is four numbers from 0 to 1", found.parent());
            const double full_scale = std::max({rgba[0], rgba[1], rgba[2]}) > 1 ? 255 : 1;
            found.attribute() = fmt::format("{} {} {} {}", rgba[0] / full_scale, rgba[1] / full_scale,
                                            rgba[2] / full_scale, rgba[3] > 1 ? rgba[3] / 255 : rgba[3])
                                    .c_str();
        }
    }

    /// Removes what is not drawn, so that an error there does not stop the film.
    void strip_non_visual() {
        const bool has_visuals = !robot_.select_node("link/visual").node().empty();
        remove_children(robot_, [](std::string_view name) {
            return name != "link" && name != "joint" && name != "material";
        });
        if (robot_.attribute("name").empty()) robot_.append_attribute("name") = "robot";
        std::set<std::string> materials;
        for (const pugi::xml_node& item : robot_.children("material"))
            materials.insert(item.attribute("name").value());
        for (pugi::xml_node link : robot_.children("link")) {
            remove_children(
                link, [&](std::string_view name) { return name != (has_visuals ? "visual" : "collision"); });
            for (pugi::xml_node visual : link.children()) {
                visual.set_name("visual");
                // urdfdom would give it the first material of its name, though it has its own colour.
                pugi::xml_node material = visual.child("material");
                if (material.first_child().empty() && *material.attribute("name").value() == '\0')
                    visual.remove_child(material);
                if (material.empty() || material.first_child().empty()) continue;
                if (!material.attribute("name").empty() &&
                    materials.insert(material.attribute("name").value()).second)
                    robot_.append_copy(material);
                material.remove_attribute("name");
                material.append_attribute("name") =
                    fmt::format("own {}",
                                visual.offset_debug() >= 0 ? visual.offset_debug() : material.offset_debug())
                        .c_str();
            }
        }
        for (const pugi::xml_node& joint : robot_.children("joint")) {
            remove_children(joint, [](std::string_view name) {
                return name == "dynamics" || name == "calibration" || name == "safety_controller";
            });
            pugi::xml_node limit = joint.child("limit").empty() ? pugi::xml_node(joint).append_child("limit")
                                                                : joint.child("limit");
            for (const char* attribute_name : {"effort", "velocity"}) {
                limit.remove_attribute(attribute_name);
                limit.append_attribute(attribute_name) = 0;
            }
        }
    }

    urdf::ModelInterfaceSharedPtr parse_model() const {
        std::ostringstream text;
        robot_.print(text, "", pugi::format_raw);
        UrdfErrorLog error_log;
        urdf::ModelInterfaceSharedPtr model;
        try {
            model = urdf::parseURDF(text.str());
        } catch (const std::runtime_error& failure) {
            error_log.messages.emplace_back(failure.what());
        }
        if (model && error_log.messages.empty()) return model;
        const std::string all = joined(error_log.messages, "; ");
        const auto is_named = [&](const pugi::xml_node& item) {
            const std::string name = item.attribute("name").value();
            return all.find("[" + name + "]") != std::string::npos ||
                   all.find("'" + name + "'") != std::string::npos;
        };
        const pugi::xml_node culprit = robot_.find_child(is_named);
        throw error("this URDF file cannot be read: " + all, culprit.empty() ? robot_ : culprit);
    }

    Mechanism::Joint joint_of(const urdf::Joint& source) const {
        using enum Mechanism::JointType;
        constexpr std::array joint_types{fixed, revolute, continuous, prismatic, floating, planar, fixed};
        Mechanism::Joint joint{source.name, joint_types.at(source.type),
                               pose_of(source.parent_to_joint_origin_transform),
                               unit_or_zero(vector_of(source.axis))};
        if (joint.axis == Vec3(0) && joint.type != fixed && joint.type != floating)
            throw error(fmt::format("the axis of the joint \"{}\" has no direction", source.name),
                        element("joint", source.name));
        if (source.limits && source.limits->lower < source.limits->upper &&
            (joint.type == revolute || joint.type == prismatic))
            joint.limits = {source.limits->lower, source.limits->upper};
        return joint;
    }

    void resolve_mimic(Mechanism::Joint& joint, const urdf::ModelInterface& model,
                       const pugi::xml_node& at) const {
        std::size_t hops = 0;
        for (auto mimic = model.getJoint(joint.name)->mimic; mimic;
             mimic = model.getJoint(mimic->joint_name)->mimic) {
            joint.leader = mechanism_.link_of_joint(mimic->joint_name);
            if (joint.leader < 0 || !mechanism_.links[joint.leader].joint.has_one_value() ||
                ++hops > mechanism_.links.size())
                throw error(fmt::format("the joint \"{}\" cannot mimic \"{}\", which {}", joint.name,
                                        mimic->joint_name,
                                        joint.leader < 0 ? "is not there" : "has no one value of its own"),
                            at);
            joint.offset += joint.multiplier * mimic->offset;
            joint.multiplier *= mimic->multiplier;
        }
    }

    std::vector<Mechanism::Visual> visuals_of(const urdf::Link& link) const {
        using Kind = Mechanism::Visual::Kind;
        std::vector<Mechanism::Visual> visuals;
        pugi::xml_node element_node = links_.at(link.name).child("visual");
        for (const urdf::VisualSharedPtr& source : link.visual_array) {
            Mechanism::Visual& visual = visuals.emplace_back(
                Mechanism::Visual{.origin = pose_of(source->origin),
                                  .span = xml_.span_of(element_node.child("geometry").first_child())});
            const bool is_rounded =
                !element_node.child("geometry").first_child().attribute("rounded").empty();
            element_node = element_node.next_sibling("visual");
            const urdf::Geometry* shape = source->geometry.get();
            if (const auto* box = dynamic_cast<const urdf::Box*>(shape))
                std::tie(visual.kind, visual.size) = std::pair(Kind::box, vector_of(box->dim));
            if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(shape))
                std::tie(visual.kind, visual.size) = std::pair(Kind::sphere, Vec3(sphere->radius));
            if (const auto* cylinder = dynamic_cast<const urdf::Cylinder*>(shape))
                std::tie(visual.kind, visual.size) = std::pair(is_rounded ? Kind::capsule : Kind::cylinder,
                                                               Vec3(cylinder->radius, cylinder->length, 0));
            if (const auto* mesh = dynamic_cast<const urdf::Mesh*>(shape))
                std::tie(visual.mesh, visual.size) = std::pair(mesh->filename, vector_of(mesh->scale));
            if (!source->material) continue;
            const urdf::Color& color = source->material->color;
            visual.texture = source->material->texture_filename;
            if (!visual.texture.empty() && color.r + color.g + color.b == 0) continue;
            visual.color = Color{glm::clamp(Vec3(color.r, color.g, color.b), 0.0, 1.0)};
            visual.opacity = std::clamp<double>(color.a, 0, 1);
        }
        return visuals;
    }

    XmlFile xml_;
    pugi::xml_node robot_;
    std::map<std::string, pugi::xml_node> links_;
    Mechanism mechanism_;
};

}  // namespace

Mechanism read_urdf(const std::string& path, const std::string& bytes) {
    return UrdfReader(path, bytes).read();
}
OSCAR_LATE_EXPORT(read_urdf);

}  // namespace oscar::formats
