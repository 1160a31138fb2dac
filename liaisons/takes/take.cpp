#include "classes/scene/take.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/archive.hpp"
#include "base/atomic_file.hpp"
#include "base/notices.hpp"
#include "base/run_files.hpp"
#include "base/scratch_folder.hpp"
#include "classes/materials/ghosts.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/user_phases.hpp"
#include "director/client_code.hpp"
#include "director/native/class_builder.hpp"
#include "director/output.hpp"
#include "director/save_instructions.hpp"
#include "formats/detection/file_kind.hpp"
#include "formats/library/data_library.hpp"
#include "formats/takes/take_file.hpp"
#include "formats/takes/take_writer.hpp"
#include "geometry/store/geometry_store.hpp"
#include "liaisons/common/reader.hpp"
#include "stage/film_settings.hpp"

namespace oscar::liaisons {

namespace {

/// TAKE: records a scene's shots (the complete description of each frame) to a take file, and plays them back
/// as an actor's modeler, without running the scene again.
bool holds_live_take(const std::string& path) {
    const UntrackedReads untracked;
    try {
        return formats::TakeFile(path).ending().was_live;
    } catch (const Error& error) {
        if (error.kind >= Error::Kind::interrupted) throw;
        return false;  // it is missing, or the writer will say what is wrong with it
    }
}

class StoredTake final : public classes::Take, public Reader {
public:
    void set_file(const FutureFileName& given) {
        if (writer_) throw Error(description() + " cannot change its file while it is being recorded");
        file.set(given);
        path_ = given.path;
        file_span_ = director().current_span();
        forget_file();
    }

    void begin_recording(const classes::Scene& scene, double fps) override {
        for (const StoredTake* other : director().kept<StoredTake>()) {
            std::error_code missing;
            if ((other == this || std::filesystem::equivalent(other->file().path, file().path, missing)) &&
                other->is_seen_among(scene.cast_of<classes::Actor>()))
                throw Error(scene.description() + " would record over " + other->description() +
                            ", which it shows")
                    .hint("to play a take, leave out `take=`");
        }
        if (std::exchange(is_recorded_, true))
            director().warn(
                Diagnostic(description() + " holds one scene, so this one replaces the one before")
                    .hint("give each scene a TAKE of its own"),
                director().current_span());
        // A query may have opened the old file, which makes it a protected input. It may still be replaced.
        if (opened_) allow_rewrite(path_);
        forget_file();
        std::error_code missing;
        const FilmSettings& settings = director().service<const FilmSettings>();
        const bool is_preview = (settings.overrides.fps || settings.overrides.quality == Quality::draft) &&
                                std::filesystem::exists(file().path, missing);
        const bool is_safe = director().options.safe;
        if ((is_safe || is_preview) && !file().path.empty())
            director().notices.note(
                Diagnostic(is_safe ? "with --safe, a take lasts only as long as the run"
                                   : "with --fps or --quality draft, the take that is there is not replaced")
                    .at(file_span_));
        const auto& user = director().service<classes::UserPhases>();
        const bool has_listeners = user.has_listeners(director());
        is_live_ = has_listeners && user.had_user(director());
        const bool spares_session = has_listeners && !is_live_ && holds_live_take(file().path);
        if (spares_session)
            director().notices.note(
                Diagnostic("with no live window, the take that is there is not replaced").at(file_span_));
        const bool is_from_client =
            may_be_set_by_client(director(), file) || may_be_set_by_client(director(), scene.take);
        if (is_from_client && !file().path.empty())
            director().notices.note(
                Diagnostic("a take that a console has chosen lasts only as long as the run").at(file_span_));
        // A muted run (a dry run, a replay or a secondary shard) records to a scratch file. So does the
        // interactive prompt, which may abandon a scene halfway; it copies the take once the scene ends.
        const bool may_write = !file().path.empty() && !is_safe && !is_from_client && !is_preview &&
                               !spares_session && settings.writes_takes;
        is_copied_at_end_ = may_write && director().is_interactive();
        path_ = may_write && !is_copied_at_end_ && !director().output().is_muted ? file().path
                                                                                 : scratch_path("take");
        with_error_location(
            [&] { writer_ = std::make_shared<formats::TakeWriter>(path_, store(), takes()); });
        fps_ = fps;
        run_ = 0;
    }

    void record(const Shot& shot) override {
        run_ = director().schedule().run_number();
        writer_->add(shot);
    }

    void end_recording(const std::vector<std::shared_ptr<const Chart>>& all, const Bounds& framed) override {
        formats::TakeEnding ending{.framed = framed, .fps = fps_, .was_live = is_live_};
        for (const auto& chart : all) ending.charts.push_back(*chart);
        std::exchange(writer_, nullptr)->finish(ending);
        if (is_copied_at_end_) formats::copy_take(std::exchange(path_, file().path), file().path);
        forget_file();
    }

    std::span<const double> known_times() const override { return opened().times(); }
    bool is_open() const override { return false; }
    bool pull() const override { return false; }
    bool has_data() const override { return opened_ != nullptr; }
    bool keeps_film_time() const override { return true; }
    std::string time_unit() const override { return "s"; }
    bool is_whole() const { return opened().is_complete(); }

    bool is_seen_among(const std::vector<classes::Actor*>& actors) const override {
        return !is_being_recorded() && std::ranges::any_of(actors, [&](const classes::Actor* actor) {
            return actor->modeler().get() == this && actor->is_shown();
        });
    }

    void prepare() override {
        classes::Scene* scene = classes::Scene::running(director());
        drawn_times_ = {};
        if (scene != nullptr && !scene->up.is_set() && is_seen_among(scene->cast_of<classes::Actor>()))
            scene->up.set({current_shot().shot.up});
    }

    /// Whether a recorded legend sits at the left or right edge, so that framing should leave room for it.
    bool needs_side_margin() const override {
        return has_overlays() && std::ranges::any_of(current_shot().shot.overlays, [](const Overlay& item) {
                   return std::holds_alternative<overlay::Legend>(item.content) && !item.position &&
                          anchor_of(item.corner).x != 0.5;
               });
    }

    bool is_absent() const override { return is_being_recorded() || is_hidden(); }

    void fill_instance(Instance& /*instance*/, bool /*actor_has_color*/) const override {
        throw Error(description() + " is a whole scene, and cannot serve as one shape");
    }

    void draw(Instance base, bool actor_has_color, std::vector<Instance>& instances) const override {
        if (is_absent()) return;
        const std::size_t first = instances.size();
        for (Instance instance : current_shot().shot.instances) {
            if (instance.is_ground && !has_floor()) continue;
            instance.transform = base.transform * instance.transform;
            Material& material = instance.material;
            if (!instance.is_ground) material.ghost = classes::ghost_of_copy(material, base.material.ghost);
            if (!instance.is_ground) material.opacity *= base.material.opacity;
            if (!instance.is_ground && base.material.finish) material.finish = base.material.finish;
            if (!instance.is_ground && actor_has_color && !material.transfer_function) {
                material.color = base.material.color;
                material.color_map.reset();
            }
            instances.push_back(std::move(instance));
        }
        add_motion_paths(base.transform, std::span(instances).subspan(first));
    }

    Bounds extent() const override {
        if (is_absent()) return {};
        const formats::StoredShot& now = current_shot();
        Bounds all;
        for (std::size_t i = 0; i < now.bounds.size(); ++i) {
            if (!now.shot.instances[i].is_ground)
                all.add(now.bounds[i].transformed(now.shot.instances[i].transform));
        }
        return all;
    }

    Bounds scene_bounds() const override {
        if (is_being_recorded()) return {};
        const auto [first, last] = played_steps();
        // If the whole take is played (bar its last step), reuse the bounds that the recorded scene framed.
        const bool is_all = first == 0 && last + 2 >= known_times().size();
        return is_all && !opened().ending().framed.empty() ? opened().ending().framed
                                                           : opened().bounds(first, last);
    }

    /// The current shot without its instances: cameras, lights, overlays and settings.
    std::optional<Shot> setting() const override {
        if (is_absent()) return std::nullopt;
        // The instances are moved out and back, to avoid copying them.
        std::vector<Instance> aside = std::exchange(current_shot().shot.instances, {});
        Shot shot = current_shot().shot;
        current_shot().shot.instances = std::move(aside);
        if (!has_overlays()) shot.overlays.clear();
        std::erase_if(shot.overlays, [&](const Overlay& item) {
            return std::holds_alternative<overlay::Plot>(item.content) && !is_whole();
        });
        // The recorded identities could collide with those of the playing scene's own objects.
        for (Overlay& item : shot.overlays) item.identity = remapped_identity(item.identity);
        for (Light& light : shot.lights) light.identity = remapped_identity(light.identity);
        for (Camera& view : shot.other_cameras) view.identity = remapped_identity(view.identity);
        if (shot.camera.identity != 0) shot.camera.identity = remapped_identity(shot.camera.identity);
        return shot;
    }

    std::vector<std::shared_ptr<const Chart>> charts() const override {
        if (!charts_.empty()) return charts_;
        for (Chart chart : opened().ending().charts) {
            chart.plot = remapped_identity(chart.plot);
            charts_.push_back(std::make_shared<Chart>(std::move(chart)));
        }
        return charts_;
    }

    std::vector<std::string> actor_names() const {
        std::vector<std::string> names;
        for (const Instance& one : current_shot().shot.instances) {
            if (!one.name.empty() && (names.empty() || names.back() != one.name)) names.push_back(one.name);
        }
        return names;
    }

    Vec3 place_of(const classes::PartName& name) const {
        const formats::StoredShot& now = current_shot();
        const auto found = std::ranges::find(now.shot.instances, name.text, &Instance::name);
        if (found == now.shot.instances.end())
            classes::check_part_name(name.text, actor_names(), description(), "actor");
        const Bounds& own = now.bounds[found - now.shot.instances.begin()];
        return transform_point(found->transform, own.empty() ? Vec3(0) : own.centre());
    }

    std::vector<Vec3> places() const {
        const formats::StoredShot& now = current_shot();
        std::vector<Vec3> all;
        for (std::size_t i = 0; i < now.bounds.size(); ++i) {
            const Instance& one = now.shot.instances[i];
            if (!one.is_ground && !now.bounds[i].empty())
                all.push_back(transform_point(one.transform, now.bounds[i].centre()));
        }
        return all;
    }

    formats::Inspection inspect() const override {
        const std::span<const double> all = known_times();
        return {.kind = "take",
                .format = fmt::format("OSCAR take, version {}", opened().version()),
                .time_unit = "s",
                .times = {all.begin(), all.end()},
                .step = moment().step,
                .bounds = extent(),
                .parts = actor_names(),
                .measures = {{"instances", static_cast<double>(current_shot().bounds.size())}}};
    }

    Starter starter() const override {
        return {
            .name = "take",
            .lines = {"ACTOR new: replay modeler= take;",
                      "-- It has its own camera, unless there is another: `CAMERA new: eye from: \"left\";`.",
                      "-- A speed below 1 is slow motion.", "PLAY new: run liaison= take speed= 1;"},
            .cues = {"run"},
            .scene_settings = fmt::format(" fps= {} renderers= [RAYTRACER new! size= ({}, {})]",
                                          opened().ending().fps, current_shot().shot.settings.size.width,
                                          current_shot().shot.settings.size.height)};
    }

    void on_made() override {
        is_recorded_ = false;
        writer_ = nullptr;
        charts_.clear();
        classes::Take::on_made();
    }

    void on_save(SaveInstructions& instructions) const override {
        classes::Take::on_save(instructions);
        if (path_ != file().path)
            instructions.unsaved.emplace_back("what it has recorded, since that is in no file");
    }

    Slot<FutureFileName> file;
    Slot<bool> has_floor{true};
    Slot<bool> has_overlays{true};

private:
    /// The take's playback time at `tick`, and at the tick before if it was drawn then. For motion blur.
    struct DrawnTimes {
        std::int64_t tick = -2;
        double time = 0;
        std::optional<double> before;
    };

    geometry::GeometryStore& store() const { return director().service<geometry::GeometryStore>(); }
    formats::OpenTakes& takes() const { return director().service<formats::DataLibrary>().takes; }
    Identity remapped_identity(Identity stored) const { return hash_of(serial(), stored).low; }

    /// A scene that fails leaves `writer_` set, so this also checks that the recording scene still runs.
    bool is_being_recorded() const {
        return writer_ && classes::Scene::running(director()) != nullptr &&
               (run_ == 0 || run_ == director().schedule().run_number());
    }

    std::string scratch_path(const std::string& name) const {
        // Static, since its pictures are read when the film is written, which may be after this object dies.
        static const ScratchFolder folder;
        static std::atomic<int> count = 0;
        return fmt::format("{}/{}-{}", folder.path(), ++count, name);
    }

    void with_error_location(const std::function<void()>& work) const {
        try {
            work();
        } catch (Error& error) {
            if (error.location.file.empty()) error.location = file_span_.locate();
            throw;
        }
    }

    void forget_file() {
        opened_ = nullptr;
        current_shot_.reset();
        charts_.clear();
        file_changed_.modify([](bool) {});
    }

    const formats::TakeFile& opened() const {
        file_changed_.observe();
        if (opened_) return *opened_;
        if (is_being_recorded()) throw Error(description() + " cannot be played while it is being recorded");
        if (path_.empty())
            throw Error(description() + " has nothing to play")
                .at(made_at())
                .hint("give it a `file=`, or record it first with a scene's `take=`");
        with_error_location([&] {
            opened_ =
                formats::read_as("TAKE", path_, [&] { return std::make_shared<formats::TakeFile>(path_); });
        });
        takes().add(opened_);
        if (!opened_->is_complete()) {
            const std::string before = formats::find_backup_take(path_);
            director().notices.warn(
                Diagnostic(fmt::format("this take was cut short, and plays as far as {:.6g} s",
                                       opened_->times().back()))
                    .in_file(path_)
                    .hint(before.empty() ? "" : "the take before it is in " + before));
        }
        return *opened_;
    }

    formats::StoredShot& current_shot() const {
        const formats::TakeFile& take = opened();
        const double when = shown_time();
        if (current_shot_ && current_time_ == when) return *current_shot_;
        formats::StoredShot now = take.at(when);
        formats::for_each_picture(now.shot, [&](const PictureName& picture, bool is_panorama) {
            if (opened_pictures_.emplace(picture.path, is_panorama).second)
                store().file_shapes->add_picture(picture.path, take.bytes_of(picture.path), is_panorama);
        });
        const auto unpack = [&](std::string& path) {
            std::string& copy = unpacked_files_[path];
            if (copy.empty()) write_file(copy = scratch_path("picture"), take.bytes_of(path));
            path = copy;
        };
        for (Overlay& item : now.shot.overlays) {
            if (auto* picture = std::get_if<overlay::Picture>(&item.content)) unpack(picture->path);
        }
        if (now.shot.background_video) unpack(now.shot.background_video->file.path);
        current_time_ = when;
        return current_shot_.emplace(std::move(now));
    }

    /// Samples each instance's transform between the previous tick and this one, so that motion blur follows
    /// spins and bounces.
    void add_motion_paths(const Mat4& placement, std::span<Instance> instances) const {
        const std::int64_t tick = director().schedule().tick();
        if (tick != drawn_times_.tick)
            drawn_times_ = {tick, shown_time(),
                            tick == drawn_times_.tick + 1 ? std::optional(drawn_times_.time) : std::nullopt};
        const auto blurs = [](const classes::SceneCamera* camera) { return camera->shutter() > 0; };
        if (!drawn_times_.before || (current_shot().shot.camera.shutter == 0 &&
                                     std::ranges::none_of(director().kept<classes::SceneCamera>(), blurs)))
            return;
        const int segments = opened().segments_between(*drawn_times_.before, drawn_times_.time);
        std::unordered_map<Identity, Instance*> by_identity;
        for (Instance& instance : instances) by_identity[instance.identity] = &instance;
        for (int segment = 1; segment < segments; ++segment) {
            for (const Instance& then :
                 opened()
                     .at(std::lerp(*drawn_times_.before, drawn_times_.time, 1.0 * segment / segments))
                     .shot.instances) {
                if (const auto found = by_identity.find(then.identity); found != by_identity.end())
                    found->second->motion_path.push_back(placement * then.transform);
            }
        }
        for (Instance& instance : instances) {
            if (std::ssize(instance.motion_path) != segments - 1 ||
                std::ranges::count(instance.motion_path, instance.transform) == segments - 1)
                instance.motion_path.clear();
        }
    }

    std::string path_;  ///< The path of `file`, or of a scratch file.
    SourceSpan file_span_;
    std::shared_ptr<formats::TakeWriter> writer_;
    std::uint64_t run_ = 0;  ///< The run number of the scene being recorded; 0 until its first shot.
    double fps_ = 24;
    bool is_recorded_ = false;
    bool is_live_ = false;
    bool is_copied_at_end_ = false;
    Slot<bool> file_changed_;  ///< Only a signal: a write invalidates the bindings that read the take.

    mutable std::shared_ptr<const formats::TakeFile> opened_;
    mutable std::optional<formats::StoredShot> current_shot_;
    mutable double current_time_ = 0;
    mutable DrawnTimes drawn_times_;
    mutable std::vector<std::shared_ptr<const Chart>> charts_;
    mutable std::set<std::pair<std::string, bool>> opened_pictures_;
    mutable std::map<std::string, std::string> unpacked_files_;  ///< Scratch copies of embedded media.
};

}  // namespace

void declare_take(Director& director) {
    using T = StoredTake;
    ClassBuilder<T>(director, "LIAISON",
                    "A recorded scene. A scene's `take=` records it; as an actor's modeler it shows it, and "
                    "a PLAY moves its time.")
        .slot("file", &T::file, &T::file, &T::set_file, "With none, it lasts as long as the run.")
        .slot("floor", &T::has_floor, "Whether it shows its floor.")
        .slot("overlays", &T::has_overlays, "Whether it shows its labels, legends and plots.")
        .method("whole?", &T::is_whole, "Whether its scene came to its end.")
        .method("actors?", &T::actor_names, "The names of those that it shows now.")
        .method("place_of: name", &T::place_of,
                "Where the middle of one of them is now, in the take's own coordinates.")
        .method("places?", &T::places,
                "The middle of each thing that it shows now, named or not, but for the floor.")
        .method("bounds?", &T::extent, "(xmin, xmax, ymin, ymax, zmin, zmax) of what it shows now.");
}

}  // namespace oscar::liaisons
