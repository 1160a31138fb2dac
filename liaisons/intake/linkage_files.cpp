#include "liaisons/intake/linkage_files.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/notices.hpp"
#include "base/text.hpp"
#include "director/director.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/input/file_series.hpp"
#include "formats/library/data_library.hpp"
#include "formats/models/model_library.hpp"
#include "liaisons/common/starter.hpp"
#include "liaisons/mechanisms/robot.hpp"
#include "liaisons/pipes/pipe.hpp"

namespace oscar::liaisons {
namespace {

using formats::ModelOutline;

/// A pipe is not looked at, since it can be read only once.
formats::FileKind kind_unless_pipe(const std::string& path) {
    return is_pipe(path) ? formats::FileKind()
                         : formats::FileKind::if_readable(path).value_or(formats::FileKind());
}

/// Rows that might be something else are taken for a transfile when they come with a model.
bool is_motion(const std::string& path, const formats::FileKind& kind, bool has_model) {
    using formats::Transfile;
    return std::filesystem::is_regular_file(path) && !is_pipe(path) &&
           (kind.is_transfile() ||
            (has_model && !kind.is_certain &&
             Transfile::likeness_of(formats::DataFile(path, true)) != Transfile::Likeness::none));
}

/// The box round each node with all that is below it.
std::vector<Bounds> subtree_bounds(const ModelOutline& model) {
    std::vector<Bounds> bounds(model.nodes.size());
    for (std::size_t i = bounds.size(); i-- > 0;) {
        if (model.nodes[i].is_hidden_by_default) continue;
        bounds[i].add(model.nodes[i].bounds);
        if (model.nodes[i].parent >= 0) bounds[model.nodes[i].parent].add(bounds[i]);
    }
    return bounds;
}

/// The named nodes that share out the model, below any root that only holds them. None if it is one piece.
std::vector<int> part_nodes(const ModelOutline& model, const std::vector<Bounds>& bounds) {
    for (int root = -1; root < 0 || model.nodes[root].meshes.empty();) {
        std::vector<int> children;
        for (int i = root + 1; i < std::ssize(model.nodes); ++i) {
            if (model.nodes[i].parent == root && !bounds[i].empty()) children.push_back(i);
        }
        if (children.size() != 1) {
            const auto is_named = [&](int node) { return !model.nodes[node].name.empty(); };
            return std::ranges::all_of(children, is_named) ? children : std::vector<int>();
        }
        root = children[0];
    }
    return {};
}

}  // namespace

std::optional<LinkageFiles> LinkageFiles::among(const InputFiles& inputs, Director& director) {
    const std::vector<std::string>& files = inputs.files;
    if (inputs.is_growing || (files.size() > 1 && formats::are_one_series(files))) return std::nullopt;
    std::vector<formats::FileKind> kinds(files.size());
    std::ranges::transform(files, kinds.begin(), kind_unless_pipe);
    const auto models = std::ranges::count(kinds, "MODEL", &formats::FileKind::reader);
    std::size_t motion = 0;
    while (motion < files.size() && !is_motion(files[motion], kinds[motion], models > 0)) ++motion;
    if (motion == files.size()) return std::nullopt;

    const std::vector<std::string>& names = inputs.script_names.empty() ? files : inputs.script_names;
    LinkageFiles linkage(director);
    linkage.name_ = names[motion];
    linkage.motion_ = formats::Transfile::read(formats::DataFile(files[motion], true), director.notices);
    for (std::size_t i = 0; i < files.size(); ++i) {
        const std::string& given = files[i];
        if (i == motion) continue;
        if (kinds[i].reader != "MODEL") {
            if (!is_pipe(given)) formats::FileKind::at(given);  // for its error, if it cannot be read
            throw Error(fmt::format("this is no model, so the transfile `{}` cannot move it", linkage.name_))
                .in_file(given)
                .hint("give one transfile, with a model that has parts or with a model for each joint");
        }
        const std::vector<std::string> paths = formats::expand_patterns({given});
        for (const std::string& path : paths)
            linkage.add_model(path, path == given ? names[i] : path, models == 1 && paths.size() == 1);
    }
    linkage.assign_joints();
    return linkage;
}

void LinkageFiles::add_model(const std::string& path, const std::string& name, bool is_only_model) {
    const std::shared_ptr<const ModelOutline> model =
        director_->service<formats::DataLibrary>().models().open(path, "");
    up_ = model->info.up == "y" ? "" : model->info.up;
    const bool has_colors = std::ranges::any_of(
        model->meshes, [](const ModelOutline::Mesh& mesh) { return mesh.has_colors || mesh.material.color; });
    const std::vector<Bounds> bounds = subtree_bounds(*model);
    const std::vector<int> nodes = is_only_model ? part_nodes(*model, bounds) : std::vector<int>();
    for (const int node : nodes)
        parts_.push_back({name, model->nodes[node].name, bounds[node], {}, has_colors});
    if (!nodes.empty()) return;
    LinkagePart& whole = parts_.emplace_back(LinkagePart{.file = name, .has_colors = has_colors});
    for (const Bounds& one : bounds) whole.bounds.add(one);
}

void LinkageFiles::assign_joints() {
    // Parts count from 1. Joints may count from 0, or have numbers of their own.
    const bool is_one_each = motion_.joints.size() == parts_.size();
    const std::size_t modelled = parts_.size();
    Bounds all;
    for (const auto& [joint, track] : motion_.joints) {
        for (const Vec3& position : track.positions) all.add(position);
    }
    for (const LinkagePart& part : parts_) all.add(part.bounds);
    const Vec3 half_size = Vec3(1, 0.5, 0.2) * (all.radius() > 0 ? all.radius() / 10 : 0.5);
    std::size_t rank = 0;
    for (const auto& [joint, track] : motion_.joints) {
        const auto place = is_one_each ? ++rank : static_cast<std::size_t>(joint);
        if (joint > Robot::max_numbered_joints) break;
        if (place >= 1 && place <= modelled) {
            parts_[place - 1].joint = joint;
        } else {
            parts_.push_back({.bounds = {-half_size, half_size}, .joint = joint});
        }
    }
}

std::string LinkageFiles::actor_statement(std::size_t index, const std::string& actor) const {
    constexpr std::array colors{"steelblue", "tomato", "gold", "mediumseagreen", "orchid", "silver"};
    const LinkagePart& part = parts_[index];
    const Vec3 size = part.bounds.high - part.bounds.low;
    const std::string modeler =
        part.file.empty() ? fmt::format("BOX new! size= ({:.2g}, {:.2g}, {:.2g})", size.x, size.y, size.z)
                          : "MODEL new! file= " + quote(part.file) +
                                (part.object.empty() ? "" : " object= " + quote(part.object));
    return fmt::format("ACTOR new: {} modeler= [{}]{};", actor, modeler,
                       part.has_colors ? "" : " color= " + quote(colors.at(index % colors.size())));
}

std::string LinkageFiles::script() const {
    Starter script{.name = "robot", .up = up_};
    script.comments = {
        "`oscar help ROBOT` lists all that can be set.",
        "Each row sets the `position` and the `orientation` of its joint's actor. If those are",
        "relative to the joint before, give the actor that one as its `parent=`."};
    std::vector<std::string> joints;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const LinkagePart& part = parts_[i];
        const std::string actor =
            part.joint ? fmt::format("link_{}", *part.joint) : fmt::format("fixed_{}", i + 1);
        if (part.file.empty() && (i == 0 || !parts_[i - 1].file.empty()))
            script.lines.emplace_back(
                "-- Stand-ins for joints with no model, longest along their own x. A MODEL can take a BOX's "
                "place.");
        script.lines.push_back(actor_statement(i, actor));
        if (part.joint) joints.push_back(fmt::format("joint_{}= {}", *part.joint, actor));
    }
    script.settings = joined(joints, " ");
    if (!script.play(motion_.times, false, "")) script.add_orbit();
    return script.script("ROBOT new: robot transfile= " + quote(name_));
}

formats::Inspection LinkageFiles::inspect(std::size_t step) const {
    formats::Inspection found{.kind = "robot",
                              .format = "transfile",
                              .times = motion_.times,
                              .step = step,
                              .points = motion_.joints.size(),
                              .measures = {{"joints", motion_.joints.size()}}};
    for (const auto& [joint, track] : motion_.joints) {
        found.bounds.add(track.at(motion_.times[step]).first);
        found.fields.push_back({.name = fmt::format("joint_{}", joint),
                                .on = "joint",
                                .kinds = {counted(track.times.size(), "row")}});
    }
    for (const LinkagePart& part : parts_) {
        if (part.file.empty()) continue;
        found.parts.push_back(part.object.empty() ? part.file : part.object);
        if (!part.joint) continue;
        found.fields[std::distance(motion_.joints.begin(), motion_.joints.find(*part.joint))].kinds[0] +=
            ", which move " + quote(found.parts.back());
    }
    return found;
}

}  // namespace oscar::liaisons
