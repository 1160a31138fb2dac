#include "liaisons/mechanisms/robot.hpp"

#include <fmt/core.h>

#include "base/late_library.hpp"
#include "base/notices.hpp"
#include "base/text.hpp"
#include "director/native/class_builder.hpp"
#include "director/save_instructions.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/mechanisms/joint_table.hpp"
#include "liaisons/mechanisms/link_shapes.hpp"
#include "stage/data/geometry.hpp"

namespace oscar::liaisons {

const formats::Mechanism& Robot::mechanism() const {
    urdf.observe();
    if (!mechanism_) throw no_file_error();
    return *mechanism_;
}

std::span<const double> Robot::known_times() const {
    static const std::array<double, 1> at_rest{};
    if (!has_data() && !table_) throw no_file_error();
    if (transfile_) return transfile_->times;
    return table_ ? std::span<const double>(table_->times()) : at_rest;
}

std::string Robot::time_unit() const {
    // A robot's log that names no unit is in seconds.
    const std::string unit = log_ ? log_->table().time_unit() : "";
    return unit.empty() && log_ ? "s" : unit;
}

void Robot::on_made() {
    Rig::on_made();
    if (mechanism_) make_joints(state());
}

void Robot::on_save(SaveInstructions& instructions) const {
    Rig::on_save(instructions);
    if (miss() > 1e-6 && !chosen_goal())
        instructions.unsaved.emplace_back("how far its last `reach:` missed");
    if (!mechanism_ || (state() == mechanism_->rest_state() && !log_ && !chosen_goal())) return;
    Heap& heap = director().heap;
    for (const int link : mechanism_->joints) {
        const formats::Mechanism::Joint& joint = mechanism_->links[link].joint;
        const std::vector<double>& values = joints_[link]->values();
        if (joint.leader < 0)
            instructions.send(*this, "joint:",
                              heap.list({heap.text(joint.name),
                                         values.size() == 1 ? Value(values[0]) : to_value(heap, values)}));
    }
}

void Robot::trace(Tracer& tracer) const {
    Rig::trace(tracer);
    tracer.mark(joints_);
}

void Robot::make_joints(const formats::Mechanism::State& values) {
    joints_.clear();
    for (int link = 0; link < std::ssize(values); ++link) {
        RobotJoint& made = *joints_.emplace_back(&director().make<RobotJoint>());
        made.robot = this;
        made.link = link;
        made.values.set(values[link]);
        set_link_pose(link, mechanism_->local_pose(link, values));
    }
}

void Robot::set_urdf(const FileName& name) {
    formats::refuse_other_kinds(name.path, "ROBOT");
    if (const auto kind = formats::FileKind::if_readable(name.path); kind && kind->is_transfile())
        throw kind->refusal(name.path, "a ROBOT's `file=`");
    auto read = std::make_shared<const formats::Mechanism>(
        OSCAR_LATE("urdf", formats::read_urdf)(name.path, formats::DataFile(name.path, true).read_all()));
    const std::vector<Object*> shapes = shapes_of_links(director(), *read, name.path);
    auto log = table_ ? std::make_shared<const formats::JointLog>(*read, table_, columns(), table_path_,
                                                                  director().notices)
                      : nullptr;
    std::vector<RigLink> links;
    for (const formats::Mechanism::Link& one : read->links)
        links.push_back({one.name, one.parent, shapes[links.size()]});
    set_links(std::move(links), read->trunk());
    for (RobotJoint* old : joints_) director().remove(*old);
    mechanism_ = std::move(read);
    log_ = std::move(log);
    transfile_.reset();
    urdf.set(name);
    make_joints(mechanism_->rest_state());
    on_file_opened(false);
}

void Robot::attach_table(std::shared_ptr<formats::TimedTable> table, std::string path) {
    log_ = mechanism_ && table ? std::make_shared<const formats::JointLog>(*mechanism_, table, columns(),
                                                                           path, director().notices)
                               : nullptr;
    table_ = std::move(table);
    table_path_ = std::move(path);
}

DataName Robot::open(const DataName& data) {
    attach_table(formats::open_joint_table(files_of(data), data.stream != 0, director().notices),
                 data.files[0]);
    return data;
}

void Robot::set_motion(const Value& given) {
    const auto* holder =
        given.is(Type::object) ? dynamic_cast<const formats::TableHolder*>(given.as<Object>()) : nullptr;
    if (holder != nullptr || given.is_nil()) {
        forget_file();
        attach_table(holder != nullptr ? holder->shared_table() : nullptr, to_text(given));
        if (has_data()) on_file_opened(false);
        return motion.set(given);
    }
    const auto files = from_value<DataFiles>(given, "`motion=`");
    set_file(files);
    motion.set(to_value(director().heap, files));
}

std::optional<classes::LogClock> Robot::log_clock() const {
    motion.observe();
    urdf.observe();
    return log_ ? clock_of(log_->table()) : std::nullopt;
}

classes::Liaison* Robot::partner() const {
    auto* table = dynamic_cast<classes::Liaison*>(motion().as<Object>());
    return table != nullptr && !table->is_deleted() && table->has_data() && has_data() ? table : nullptr;
}

void Robot::set_columns(const std::vector<std::string>& names) {
    columns.set(names);
    if (!table_) return;
    attach_table(table_, table_path_);
    if (has_data()) on_file_opened(false);
}

formats::Mechanism::State Robot::state() const {
    formats::Mechanism::State all(joints_.size());
    std::ranges::transform(joints_, all.begin(), [](const RobotJoint* one) { return one->values(); });
    return all;
}

void Robot::set_values(int link, std::vector<double> values) {
    // No other joint is read, so that their bindings are left alone.
    joints_[link]->values.set(values);
    set_link_pose(link, mechanism_->local_pose(link, values));
    for (const int follower : mechanism_->links[link].joint.followers)
        set_link_pose(follower, mechanism_->local_pose(follower, values));
}

void Robot::apply() {
    if (transfile_) return move_numbered(false);
    if (!log_) return;
    formats::Mechanism::State logged(joints_.size());
    for (const int link : log_->apply(shown_moment(), logged)) set_values(link, std::move(logged[link]));
    hide_if_ended();
}

std::vector<std::string> Robot::joint_names() const {
    std::vector<std::string> names;
    for (const int link : mechanism().joints) names.push_back(mechanism_->links[link].joint.name);
    return names;
}

Value Robot::joint(const Value& argument) {
    const auto* pair = resolved(argument).as<List>();
    const auto name =
        Convert<std::string>::from(pair != nullptr && pair->items.size() == 2 ? pair->items[0] : argument);
    if (!name) throw wrong_type("`joint:`", "(name, value), or a name", argument);
    const int link = mechanism().link_of_joint(*name);
    if (link < 0) classes::check_part_name(*name, joint_names(), description(), "joint");
    if (pair == nullptr) return joints_[link];
    joints_[link]->set(pair->items[1]);
    return this;
}

std::vector<double> Robot::pose() const {
    std::vector<double> values;
    for (const int link : mechanism().driven_links()) values.push_back(joints_[link]->values()[0]);
    return values;
}

void Robot::set_pose(const std::vector<double>& values) {
    const std::vector<int> driven = mechanism().driven_links();
    if (values.size() != driven.size())
        throw Error(fmt::format("{} has {} to set, not {}", description(), counted(driven.size(), "joint"),
                                values.size()));
    for (std::size_t i = 0; i < driven.size(); ++i) joints_[driven[i]]->set(values[i]);
    pose_home.set(true);
}

Bounds Robot::bounds_over_log() const {
    formats::Mechanism::State values = state();
    Bounds all;
    for (const std::size_t step : sampled_steps()) {
        if (log_) log_->apply({step, 0}, values);
        all.add(bounds_in(mechanism_->local_poses(values)));
    }
    return all;
}

void Robot::expect_value(const std::string& slot, const Value& given) {
    if (const auto position = slot == "goal" ? Convert<Vec3>::from(given) : std::nullopt)
        foreseen_goals_.push_back(*position);
    const auto values = slot == "pose" ? Convert<std::vector<double>>::from(given) : std::nullopt;
    if (!values || !mechanism_) return;
    const std::vector<int> driven = mechanism_->driven_links();
    for (std::size_t i = 0; i < std::min(values->size(), driven.size()); ++i)
        joints_[driven[i]]->foreseen.add((*values)[i]);
}

/// The order of the cues is not known here, so this samples each joint evenly over the values that they set.
Bounds Robot::bounds_over_cues() {
    constexpr int trials = 200;
    const formats::Mechanism::State start = state();
    formats::Mechanism::State values = start;
    Bounds all;
    for (const Vec3& position : std::exchange(foreseen_goals_, {})) {
        formats::solve_ik(*mechanism_, goal_for(link_index(tool().text), position, goal_quaternion()),
                          values);
        all.add(bounds_in(mechanism_->local_poses(values)));
    }
    for (int trial = 0;
         trial < trials && std::ranges::any_of(
                               joints_, [](const RobotJoint* one) { return !one->foreseen.empty(); });
         ++trial) {
        for (const RobotJoint* one : joints_) {
            Range span = one->foreseen;
            span.add(start[one->link][0]);
            const double fraction =
                std::clamp(1.2 * glm::fract(trial * std::sqrt(2.3 + one->link)) - 0.1, 0.0, 1.0);
            values[one->link][0] = std::lerp(span.low, span.high, fraction);
        }
        all.add(bounds_in(mechanism_->local_poses(values)));
    }
    for (RobotJoint* one : joints_) one->foreseen = {};
    return all;
}

void Robot::prepare() {
    if (transfile_) return prepare_numbered();
    if (!mechanism_) return;
    base().children_bounds = bounds_over_cues();
    if (log_ && will_move()) base().children_bounds.add(bounds_over_log());
}

formats::Inspection Robot::inspect() const {
    formats::Inspection found = inspect_times("robot", "URDF", time_unit());
    found.parts = link_names();
    found.bounds = base().tight_bounds();
    std::size_t visuals = 0;
    double triangles = 0;
    for (const formats::Mechanism::Link& one : mechanism().links) {
        visuals += one.visuals.size();
        const auto* shape = dynamic_cast<const classes::Shape*>(link({one.name})->modeler().get());
        const GeometryPtr geometry = shape != nullptr ? shape->built() : nullptr;
        found.points += geometry ? geometry->common().points.size() : 0;
        if (geometry && geometry->is<TriangleMesh>())
            triangles += static_cast<double>(geometry->as<TriangleMesh>().triangles.size());
    }
    found.measures = {{"links", found.parts.size()},
                      {"joints", mechanism_->joints.size()},
                      {"visuals", visuals},
                      {"triangles", triangles}};
    for (const int index : mechanism_->joints) {
        const formats::Mechanism::Joint& one = mechanism_->links[index].joint;
        found.fields.push_back(
            {.name = one.name,
             .on = "joint",
             .unit = one.is_rotational() ? "rad" : "m",
             .range = one.limits,
             .kinds = one.limits.empty()
                          ? std::vector{formats::names_of(one.type)[static_cast<std::size_t>(one.type)]}
                          : std::vector<std::string>()});
    }
    return found;
}

Starter Robot::starter() const {
    Starter script{.name = "robot"};
    script.add_field_list_comment(joint_names(), "`joint: (NAME, value)`");
    script.comments.push_back(fmt::format(
        "`TRAIL new: path of= [robot link: {}];` would draw the path of its tool.", quote(tool().text)));
    add_floor_and_camera(script, bounds_over_log(), 2);
    return script;
}

}  // namespace oscar::liaisons
