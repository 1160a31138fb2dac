#include "engine/run.hpp"

#include <fmt/core.h>

#include <sstream>

#include "base/assert.hpp"
#include "base/late_library.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "classes/classes.hpp"
#include "classes/common/media_services.hpp"
#include "classes/edit/recorder_class.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/clock.hpp"
#include "director/compiler.hpp"
#include "engine/export_mesh_baker.hpp"
#include "formats/text/subrip.hpp"
#include "liaisons/liaisons.hpp"
#include "liaisons/physics/physics_use.hpp"
#include "recorder/media.hpp"
#include "recorder/overlay_painter.hpp"

namespace oscar::engine {
namespace {

/// FFmpeg and Pango are loaded only when a script first needs them.
class LibraryMediaServices final : public classes::MediaServices {
public:
    explicit LibraryMediaServices(Notices& notices) : notices_(notices) {}

    MediaInfo probe(const std::string& path) const override {
        return OSCAR_LATE("video", recorder::probe_media_file)(path);
    }
    double sound_duration(const std::string& path) const override {
        return OSCAR_LATE("video", recorder::measure_sound)(path);
    }
    std::vector<Subtitle> read_subtitles(const std::string& path) const override {
        return formats::read_subrip(path);
    }
    void check_font(const std::string& family) const override {
        OSCAR_LATE("text", recorder::check_font_family)(family);
    }
    std::vector<std::vector<Vec2>> letter_outlines(const TextOutlineRequest& order) const override {
        return OSCAR_LATE("text", recorder::outline_letters)(order, notices_);
    }

private:
    Notices& notices_;
};

void check_definitions_were_used(Director& director) {
    for (const auto& [name, value] : director.options.definitions) {
        if (director.globals[name].kind == Global::Kind::variable) continue;
        std::vector<std::string> variables;
        for (const auto& global : director.globals.all()) {
            if (global->kind == Global::Kind::variable) variables.push_back(global->name);
        }
        throw Error(fmt::format("-D {0}: the script has no top-level `let {0}`", name), Error::Kind::usage)
            .hint(did_you_mean(name, variables));
    }
}

Block* compile_source_of(Director& director, const Statement& statement) {
    OSCAR_ASSERT(statement.source != nullptr, "only a statement with a source can be compiled");
    if (statement.kind == Statement::Kind::script) return compile_script(director, statement.source);
    const auto compile =
        statement.kind == Statement::Kind::expression ? compile_expression : compile_statement;
    return compile(director, statement.source, statement.node);
}

}  // namespace

/// The state that a restart recreates. The director comes last, since its objects use the other members.
struct Run::State {
    explicit State(const Run& run)
        : library(run.options_.library
                      ? run.options_.library
                      : std::make_shared<formats::DataLibrary>(run.options_.cache_folder, run.notices_)),
          media(run.notices_),
          baker(library->geometry),
          director(run.output_, run.notices_, run.options_.script) {}

    std::shared_ptr<formats::DataLibrary> library;
    LibraryMediaServices media;
    ExportMeshBaker baker;
    FilmResults results;
    classes::Playback playback;
    liaisons::PhysicsUse physics;
    Director director;
};

Run::Run(Output& output, Notices& notices, RunOptions options)
    : output_(output), notices_(notices), options_(std::move(options)) {
    if (!options_.inputs) options_.inputs = std::make_shared<RecordedInputs>();
    restart();
}

Run::~Run() = default;

void Run::restart() {
    auto on_file_named = state_ ? std::move(director().on_file_named) : nullptr;
    const bool was_active = active_.has_value();
    active_.reset();
    branch_.reset();
    state_.reset();
    state_ = std::make_unique<State>(*this);
    if (was_active) active_.emplace(director());
    statements_begun_ = plays_begun_ = 0;
    options_.inputs->rewind();

    Director& fresh = director();
    const Director::Active active(fresh);
    fresh.execution.steps.set_monitor(options_.step_monitor);
    fresh.provide(settings());
    fresh.provide<const classes::MediaServices>(state_->media);
    fresh.provide<const classes::MeshBaker>(state_->baker);
    fresh.provide<classes::RunBrancher>(*this);
    fresh.provide(state_->results);
    fresh.provide(state_->playback);
    fresh.provide(state_->physics);
    fresh.provide(library());
    fresh.provide(geometry());
    fresh.provide(external_inputs());
    fresh.provide(user_input());
    fresh.run_command = [this](const std::string& command, const std::string& folder) {
        return run_command(command, folder);
    };
    classes::declare_classes(fresh);
    liaisons::declare_liaisons(fresh);
    if (options_.is_interactive) fresh.may_replace = [this](const Object& old) { return may_replace(old); };
    fresh.on_file_named = std::move(on_file_named);
}

void Run::replay_aside(const FilmSettings& settings, const std::function<bool()>& goes_on) const {
    RunOptions options = options_;
    options.film = settings;
    options.library = shared_library();
    options.inputs = std::make_shared<RecordedInputs>(*options_.inputs);
    options.step_monitor = director().execution.steps.monitor();
    std::ostringstream unused;
    Output output(unused);
    output.is_muted = true;
    Notices silent;
    Run replay(output, silent, std::move(options));
    replay.journal_ = journal_;
    while (goes_on() && replay.advance()) {
    }
}

void Run::reset(const FilmSettings& settings) {
    options_.film = settings;
    journal_.clear();
    restart();
}

void Run::load(Statement statement) {
    journal_.push_back(std::move(statement));
}

std::optional<Value> Run::begin(const Statement& statement) {
    Director& run_director = director();
    run_director.renew_steps();
    replaced_names_.clear();
    first_new_serial_ = run_director.next_serial();
    for (const std::string& name : statement.retired) {
        const Global& old = run_director.globals[name];
        if (old.kind == Global::Kind::object) run_director.retire(*old.value().as<Object>());
    }
    if (statement.kind == Statement::Kind::scene_start) {
        if (statement.makes_scene && unstarted_scene("") == nullptr) run_director.make<classes::Scene>();
        classes::Scene* scene = unstarted_scene(statement.scene);
        return scene != nullptr ? run_director.interpreter().begin(scene->start()) : Value();
    }
    if (statement.kind == Statement::Kind::script && statement.source->name == "<stdin>")
        external_inputs().standard_input_use = "the script";
    return run_director.interpreter().begin(compile_source_of(run_director, statement));
}

bool Run::resume() {
    const Director::Active active(director());
    Interpreter& interpreter = director().interpreter();
    if (!interpreter.is_paused() && statements_begun_ == journal_.size()) return false;
    std::optional<Value> result;
    try {
        result = interpreter.is_paused() ? interpreter.proceed() : begin(journal_[statements_begun_++]);
    } catch (...) {
        journal_.resize(--statements_begun_);
        throw;
    }
    if (!result) {
        if (is_playing() && playing_director().schedule().tick() == 0) ++plays_begun_;
        return true;
    }
    last_result_ = *result;
    const Statement& ended = journal_[statements_begun_ - 1];
    if (ended.kind == Statement::Kind::script && !origin_) finish_script(ended.source);
    return true;
}

void Run::finish_script(const std::shared_ptr<const Source>& script) {
    external_inputs().check_programs();
    output_.end_redirection();
    check_definitions_were_used(director());
    classes::FilmRecorder::files_of(director().kept<classes::FilmRecorder>());  // for its errors
    classes::warn_of_unused(director());
    if (results().has_film()) classes::warn_of_late_changes(director(), script);
}

bool Run::advance() {
    while (resume()) {
        if (is_playing()) return true;
    }
    return false;
}

Value Run::execute(Statement statement) {
    load(std::move(statement));
    while (advance()) {
    }
    return last_result_;
}

void Run::dry_run(const std::shared_ptr<const Source>& script) {
    OSCAR_ASSERT(!settings().keeps_shots(), "a dry run makes no film");
    geometry().stop_writing();
    external_inputs().is_disabled = true;
    output_.is_muted = true;
    execute(Statement::script(script));
}

Value Run::evaluate(const Statement& statement) const {
    Director& playing = playing_director();
    const Director::Active active(playing);
    return playing.interpreter().call(*compile_source_of(playing, statement), {}, {});
}

bool Run::seek(double seconds) {
    OSCAR_ASSERT(is_playing(), "a run seeks within the scene or the editor that is playing");
    const auto present_tick = [this] { return static_cast<double>(playing_director().schedule().tick()); };
    const double wanted_tick =
        ticks_until(std::max(seconds, 0.0), playing_director().schedule().ticks_per_second());
    const bool goes_back = wanted_tick < present_tick();
    const ScopedValue silence(output_.is_muted, output_.is_muted || goes_back);
    if (goes_back) {
        const std::size_t wanted_play = plays_begun_;
        restart();
        while (plays_begun_ < wanted_play) {
            if (!advance()) throw Error("the scene is there no longer");
        }
    }
    while (is_playing() && present_tick() < wanted_tick) resume();
    return is_playing();
}

ChildResult Run::run_command(const std::string& command, const std::string& folder) {
    if (external_inputs().is_disabled) return {};
    // What a branch does beyond its replay is new, and the parent's own replays will need it.
    if (origin_ && origin_->has_reached_editor) return origin_->parent.run_command(command, folder);
    return options_.inputs->run_command(command, folder, output_.is_muted);
}

bool Run::may_replace(const Object& old) {
    const bool is_allowed = statements_begun_ > 0 && journal_[statements_begun_ - 1].may_replace &&
                            old.serial() < first_new_serial_ && dynamic_cast<const Class*>(&old) == nullptr;
    if (is_allowed) replaced_names_.push_back(old.name());
    return is_allowed;
}

bool Run::is_playing() const {
    return playing_director().schedule().is_running() && director().interpreter().is_paused();
}

classes::Scene* Run::playing_scene() const {
    return is_playing() ? dynamic_cast<classes::Scene*>(playing_director().schedule().scene()) : nullptr;
}

void Run::locate(Error& error) const {
    if (!is_playing() || error.location.known()) return;
    error.location = playing_director().current_span().locate();
    if (const classes::Scene* scene = playing_scene()) scene->add_time_to(error);
}

Shot Run::snapshot() const {
    OSCAR_ASSERT(playing_scene() != nullptr, "a snapshot is of a scene that is playing");
    const Director::Active active(playing_director());
    return playing_scene()->snapshot();
}

std::optional<Shot> Run::take_frame_shot() {
    // A branch's frames wait for the film, as an editor's own do.
    if (branch_ || playing_scene() == nullptr) return std::nullopt;
    const Director::Active active(director());
    return playing_scene()->take_frame_shot();
}

classes::Scene* Run::unstarted_scene(const std::string& name) const {
    const Director::Active active(director());
    classes::Scene* found = nullptr;
    for (classes::Scene* scene : director().kept<classes::Scene>()) {
        if (name.empty() || scene->name() == name) found = scene;
    }
    return found;
}

Director& Run::director() const {
    return state_->director;
}

Director& Run::playing_director() const {
    return branch_ ? branch_->playing_director() : director();
}

const classes::Playback& Run::playback() const {
    return state_->playback;
}

FilmResults& Run::results() const {
    return state_->results;
}

std::vector<FilmFile> Run::recorder_files() const {
    if (!results().edits.empty()) return {};
    const Director::Active active(director());
    return classes::FilmRecorder::files_of(director().kept<classes::FilmRecorder>());
}

formats::DataLibrary& Run::library() const {
    return *state_->library;
}

std::shared_ptr<formats::DataLibrary> Run::shared_library() const {
    return state_->library;
}

}  // namespace oscar::engine
