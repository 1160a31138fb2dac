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

namespace oscar {
namespace {

/// Collects urdfdom's errors: it skips what it cannot parse, and reports that only in its log.
class Complaints final : public console_bridge::OutputHandler {
public:
    Complaints() { console_bridge::useOutputHandler(this); }
    Complaints(const Complaints&) = delete;
    Complaints& operator=(const Complaints&) = delete;
    ~Complaints() override { console_bridge::noOutputHandler(); }

    void log(const std::string& text, console_bridge::LogLevel level, const char* /*file*/,
             int /*line*/) override {
        if (level >= console_bridge::CONSOLE_BRIDGE_LOG_ERROR) all.push_back(text);
    }

    std::vector<std::string> all;
};

Vec3 vector_of(const urdf::Vector3& given) {
    return {given.x, given.y, given.z};
}

Pose pose_of(const urdf::Pose& given) {
    return {vector_of(given.position),
            {given.rotation.w, given.rotation.x, given.rotation.y, given.rotation.z}};
}

void remove_children(pugi::xml_node parent, const auto& is_unwanted) {
    for (pugi::xml_node child = parent.first_child(); !child.empty();) {
        const pugi::xml_node next = child.next_sibling();
        if (is_unwanted(std::string_view(child.name()))) parent.remove_child(child);
        child = next;
    }
}

/// urdfdom recurses over both the nesting of elements and the chain of links.
constexpr int deepest_element = 50;
constexpr std::ptrdiff_t most_links = 10'000;

class DepthFinder final : public pugi::xml_tree_walker {
public:
    bool for_each(pugi::xml_node& node) override {
        if (depth() > deepest_element) too_deep = node;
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
        refuse_excess();
        remove_children(robot_, [](std::string_view name) {
            return name == "gazebo" || name == "ros2_control" || name == "transmission";
        });
        refuse_macros(path);
        mend_dialects();
        keep_what_is_seen();
        for (const pugi::xml_node& link : robot_.children("link"))
            links_.emplace(link.attribute("name").value(), link);
    }

    Mechanism read() {
        const urdf::ModelInterfaceSharedPtr model = parsed();
        std::vector<std::pair<const urdf::Link*, int>> waiting{{model->getRoot().get(), -1}};
        std::map<std::string, int>& place_of_joint = made_.links_by_joint;
        for (std::size_t next = 0; next < waiting.size(); ++next) {
            const auto [link, parent] = waiting[next];
            if (next >= model->links_.size() ||
                (parent >= 0 && link->getParent()->name != made_.links[parent].name))
                throw error(
                    fmt::format("the link \"{}\" has two parents, but a URDF robot is a tree", link->name),
                    element("link", link->name));
            made_.links.push_back({link->name, parent,
                                   parent < 0 ? Mechanism::Joint{.freedom = Mechanism::Freedom::floating}
                                              : joint_of(*link->parent_joint),
                                   visuals_of(*link)});
            if (parent >= 0) place_of_joint[made_.links.back().joint.name] = static_cast<int>(next);
            for (const urdf::LinkSharedPtr& child : link->child_links)
                waiting.emplace_back(child.get(), next);
        }
        for (const pugi::xml_node& own : robot_.children("joint")) {
            const std::string name = own.attribute("name").value();
            if (!place_of_joint.contains(name))
                throw error(fmt::format("the joint \"{}\" closes a loop, but a URDF robot is a tree", name),
                            own);
            Mechanism::Joint& joint = made_.links[place_of_joint[name]].joint;
            if (joint.freedom != Mechanism::Freedom::fixed) made_.joints.push_back(place_of_joint[name]);
            if (joint.has_one_value()) follow_mimics(joint, *model, own);
            if (joint.leader >= 0) made_.links[joint.leader].joint.followers.push_back(place_of_joint[name]);
        }
        return std::move(made_);
    }

private:
    Error error(const std::string& message, const pugi::xml_node& at) const {
        return Error(message).at(xml_.locate(at));
    }
    pugi::xml_node element(const char* kind, const std::string& name) const {
        return robot_.find_child_by_attribute(kind, "name", name.c_str());
    }

    void refuse_excess() {
        DepthFinder finder;
        if (!robot_.traverse(finder))
            throw error(fmt::format("elements are nested more than {} deep here", deepest_element),
                        finder.too_deep);
        const auto links = robot_.children("link");
        if (std::distance(links.begin(), links.end()) > most_links)
            throw error(fmt::format("this robot has more than {} links", most_links), robot_);
    }

    void refuse_macros(const std::string& path) const {
        const pugi::xml_node macro = robot_.find_node([](const pugi::xml_node& node) {
            return std::string_view(node.name()).starts_with("xacro:") ||
                   std::any_of(node.attributes_begin(), node.attributes_end(),
                               [](const pugi::xml_attribute& one) {
                                   return std::string_view(one.value()).find("${") != std::string_view::npos;
                               });
        });
        if (macro.empty()) return;
        throw error("this is a xacro file, whose macros must be expanded first", macro)
            .hint("run `xacro " + path + " > robot.urdf`; it comes with ROS, or from `pip install xacro`");
    }

    /// PyBullet has capsules, and some exporters count colours up to 255.
    void mend_dialects() {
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
            const double full = std::max({rgba[0], rgba[1], rgba[2]}) > 1 ? 255 : 1;
            found.attribute() = fmt::format("{} {} {} {}", rgba[0] / full, rgba[1] / full, rgba[2] / full,
                                            rgba[3] > 1 ? rgba[3] / 255 : rgba[3])
                                    .c_str();
        }
    }

    /// Removes what is not drawn, so that an error there does not stop the film.
    void keep_what_is_seen() {
        const bool has_visuals = !robot_.select_node("link/visual").node().empty();
        remove_children(robot_, [](std::string_view name) {
            return name != "link" && name != "joint" && name != "material";
        });
        if (robot_.attribute("name").empty()) robot_.append_attribute("name") = "robot";
        std::set<std::string> materials;
        for (const pugi::xml_node& one : robot_.children("material"))
            materials.insert(one.attribute("name").value());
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
            for (const char* unseen : {"effort", "velocity"}) {
                limit.remove_attribute(unseen);
                limit.append_attribute(unseen) = 0;
            }
        }
    }

    urdf::ModelInterfaceSharedPtr parsed() const {
        std::ostringstream text;
        robot_.print(text, "", pugi::format_raw);
        Complaints complaints;
        urdf::ModelInterfaceSharedPtr model;
        try {
            model = urdf::parseURDF(text.str());
        } catch (const std::runtime_error& failure) {
            complaints.all.emplace_back(failure.what());
        }
        if (model && complaints.all.empty()) return model;
        const std::string all = joined(complaints.all, "; ");
        const auto is_named = [&](const pugi::xml_node& one) {
            const std::string name = one.attribute("name").value();
            return all.find("[" + name + "]") != std::string::npos ||
                   all.find("'" + name + "'") != std::string::npos;
        };
        const pugi::xml_node culprit = robot_.find_child(is_named);
        throw error("this URDF file cannot be read: " + all, culprit.empty() ? robot_ : culprit);
    }

    Mechanism::Joint joint_of(const urdf::Joint& given) const {
        using enum Mechanism::Freedom;
        constexpr std::array freedoms{fixed, revolute, continuous, prismatic, floating, planar, fixed};
        Mechanism::Joint joint{given.name, freedoms.at(given.type),
                               pose_of(given.parent_to_joint_origin_transform),
                               unit_or_zero(vector_of(given.axis))};
        if (joint.axis == Vec3(0) && joint.freedom != fixed && joint.freedom != floating)
            throw error(fmt::format("the axis of the joint \"{}\" has no direction", given.name),
                        element("joint", given.name));
        if (given.limits && given.limits->lower < given.limits->upper &&
            (joint.freedom == revolute || joint.freedom == prismatic))
            joint.limits = {given.limits->lower, given.limits->upper};
        return joint;
    }

    void follow_mimics(Mechanism::Joint& joint, const urdf::ModelInterface& model,
                       const pugi::xml_node& at) const {
        std::size_t hops = 0;
        for (auto mimic = model.getJoint(joint.name)->mimic; mimic;
             mimic = model.getJoint(mimic->joint_name)->mimic) {
            joint.leader = made_.link_of_joint(mimic->joint_name);
            if (joint.leader < 0 || !made_.links[joint.leader].joint.has_one_value() ||
                ++hops > made_.links.size())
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
        pugi::xml_node own = links_.at(link.name).child("visual");
        for (const urdf::VisualSharedPtr& given : link.visual_array) {
            Mechanism::Visual& visual = visuals.emplace_back(
                Mechanism::Visual{.origin = pose_of(given->origin),
                                  .place = xml_.place_of(own.child("geometry").first_child())});
            const bool is_rounded = !own.child("geometry").first_child().attribute("rounded").empty();
            own = own.next_sibling("visual");
            const urdf::Geometry* shape = given->geometry.get();
            if (const auto* box = dynamic_cast<const urdf::Box*>(shape))
                std::tie(visual.kind, visual.size) = std::pair(Kind::box, vector_of(box->dim));
            if (const auto* ball = dynamic_cast<const urdf::Sphere*>(shape))
                std::tie(visual.kind, visual.size) = std::pair(Kind::sphere, Vec3(ball->radius));
            if (const auto* drum = dynamic_cast<const urdf::Cylinder*>(shape))
                std::tie(visual.kind, visual.size) = std::pair(is_rounded ? Kind::capsule : Kind::cylinder,
                                                               Vec3(drum->radius, drum->length, 0));
            if (const auto* mesh = dynamic_cast<const urdf::Mesh*>(shape))
                std::tie(visual.mesh, visual.size) = std::pair(mesh->filename, vector_of(mesh->scale));
            if (!given->material) continue;
            const urdf::Color& color = given->material->color;
            visual.texture = given->material->texture_filename;
            if (!visual.texture.empty() && color.r + color.g + color.b == 0) continue;
            visual.color = Color{glm::clamp(Vec3(color.r, color.g, color.b), 0.0, 1.0)};
            visual.opacity = std::clamp<double>(color.a, 0, 1);
        }
        return visuals;
    }

    XmlFile xml_;
    pugi::xml_node robot_;
    std::map<std::string, pugi::xml_node> links_;
    Mechanism made_;
};

}  // namespace

Mechanism read_urdf(const std::string& path, const std::string& bytes) {
    return UrdfReader(path, bytes).read();
}
OSCAR_LATE_EXPORT(read_urdf);

}  // namespace oscar
