// The runs of the script, and when to leave one for another.
#include "app/studio/controller.hpp"

#include <fmt/format.h>

#include <iostream>
#include <set>

#include "app/common/script_files.hpp"
#include "app/studio/studio.hpp"
#include "base/archive.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/run_files.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "base/watched_inputs.hpp"
#include "director/output.hpp"
#include "engine/moments.hpp"

namespace oscar::app {

namespace {

using namespace std::chrono_literals;

constexpr auto file_poll_interval = 120ms;
constexpr auto max_request_time = 3s;
/// If a preview run takes longer than `quick_preview`, seeking backwards waits for a pause of `settle_time`.
constexpr auto quick_preview = 40ms;
constexpr auto settle_time = 150ms;

}  // namespace

bool run_studio(const StudioOptions& options, Console& console) {
    Controller(options, console).run();
}

Controller::Controller(const StudioOptions& line, Console& console)
    : line_(line),
      console_(console),
      file_(line.script),
      bus_(line.listen_address),
      renderer_([this](std::string picture) { bus_.publish_raw("picture", std::move(picture), true); },
                [this](const Error& error) { bus_.announce(error); }),
      job_(RunJob{.text = file_.text()}) {
    console.print("the studio is at " + bus_.url() + "\n");
    if (line.listen_address) line.listen_address->warn_if_exposed(console);
}

void Controller::run() {
    while (true) {
        if (job_) {
            shoot(*std::exchange(job_, {}));
        } else {
            run_preview();
        }
    }
}

std::shared_ptr<const RunResult> Controller::run_whole_script(const std::string& text, bool is_fresh) {
    if (is_fresh) {
        RunFiles::current()->watched().start({line_.cache_folder, late_library_folder(), file_.path()});
        changed_inputs_.clear();
        RunFiles::current()->reset();
        claim_script(file_.path());
    }
    const auto report_notice = [this, reported = std::set<std::string>()](const std::string& notice) mutable {
        // An edit shifts a warning's location, so repeats are recognised without it.
        const std::string headline = notice.substr(0, notice.find('\n'));
        if (!reported.insert(headline.substr(headline.find(": ") + 1)).second) return;
        bus_.log("note", notice);
        console_.print(notice);
    };
    Output output(std::cout);
    output.is_muted = !is_fresh;
    Digest printed;
    output.intercept = [&](const std::string& line) {
        printed = hash_of(printed, line);
        if (!output.is_muted && !output.is_redirected()) bus_.log("printed", line);
        return false;
    };
    const auto stop_if_outdated = [this](double) {
        if (poll()) throw Error("the script is to be run again", Error::Kind::halted);
    };
    auto run_result = std::make_shared<RunResult>(
        is_fresh ? std::make_shared<RunResources>(line_, report_notice, stop_if_outdated)
                 : result_->resources,
        std::make_shared<Source>(Source{file_.path(), text}));
    {
        engine::Run whole(output, run_result->resources->notices,
                          run_result->resources->run_options(ShotPolicy::keep));
        whole.load(engine::Statement::script(run_result->script));
        while (whole.advance()) {
            const Director::Active active(whole.playing_director());
            run_result->record_tick(whole.playing_director());
            if (poll()) return nullptr;
        }
        engine::evaluate_moments(whole);
        run_result->take_film(whole.results());
    }
    // The script would now write different output, which a command or the script itself may read.
    if (!is_fresh && printed != printed_ && RunFiles::current()->watched().has_written_output())
        return run_whole_script(text, true);
    if (is_fresh) printed_ = printed;
    return run_result;
}

std::string Controller::check_camera_edit(const CameraEdit& camera_edit, const RunResult& run_result) const {
    if (!run_result.cut || frame_ != camera_edit.frame) return "";
    Composition shown =
        run_result.cut->frame(static_cast<double>(std::min(frame_, run_result.cut->frames() - 1)));
    const Pane* result = scene_pane(shown, pane_);
    const auto relative_error = [&](const Camera& view) {
        return (glm::distance(view.position, camera_edit.wanted.position) +
                glm::distance(view.focal_point, camera_edit.wanted.focal_point)) /
               camera_edit.wanted.distance();
    };
    constexpr double rounding = 0.004;
    const double remaining_error = result != nullptr ? relative_error(result->shot->camera) : 0;
    if (remaining_error > rounding && remaining_error > relative_error(camera_edit.before) / 2)
        throw Error(camera_edit.other_driver +
                    " decides where the camera is at this time, so this was not written")
            .hint("change that, or look around with Free look");
    return remaining_error > 5 * rounding
               ? camera_edit.other_driver +
                     " moves this camera too, so the picture is not quite the one that you chose"
               : "";
}

void Controller::adopt(const std::shared_ptr<const RunResult>& run_result, const RunJob& job) {
    std::vector<std::string> remarks = job.remarks;
    if (const std::string remark = job.camera_edit ? check_camera_edit(*job.camera_edit, *run_result) : "";
        !remark.empty())
        remarks.push_back(remark);
    if (job.kind == RunJob::Kind::edit) file_.write(job.text);
    result_ = run_result;
    failure_.reset();
    go_to(frame_);
    if (!remarks.empty()) bus_.announce("note", joined(remarks, "; "));
}

void Controller::report_failure(const Error& error, const RunJob& job) {
    if (job.kind == RunJob::Kind::edit) {
        bus_.announce(error);
        previous_value_.reset();
    } else {
        failure_ = error;
        console_.print(error.report());
    }
}

void Controller::shoot(const RunJob& job) {
    must_restart_preview_ = bus_.wants_stop = false;
    readiness_ = Readiness::shooting;
    publish_state();
    bool is_adopted = false;
    try {
        auto run_result =
            run_whole_script(job.text, job.kind == RunJob::Kind::from_disk || !result_ ||
                                           RunFiles::current()->watched().has_read_own_output());
        if (run_result) adopt(run_result, job);
        is_adopted = run_result != nullptr;
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        if (!job_) report_failure(error, job);
    }
    if (!is_adopted && job_ && job.kind == RunJob::Kind::edit) {
        bus_.announce(
            Error("the script has been changed elsewhere meanwhile, so this change was not written"));
        previous_value_.reset();
    }
    std::cout.flush();
    if (!is_steering_) camera_override_.reset();
    script_ = result_ ? result_->script : nullptr;
    must_render_ = true;
    publish_film();
}

void Controller::run_preview() {
    must_restart_preview_ = has_arrived_ = bus_.wants_stop = false;
    must_publish_objects_ = true;
    readiness_ = Readiness::previewing;
    preview_started_at_ = Clock::now();
    publish_state();
    try {
        if (script_) return follow_goal();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        if (must_abandon_run()) return;
        bus_.announce(error);
        found_changes_.reset();
        if (std::exchange(script_, result_->script) != result_->script) return void(must_render_ = true);
    }
    // There are no objects until the script is mended.
    for (const ScopedValue none(script_, {}); !must_abandon_run(); bus_.wait(file_poll_interval))
        serve_requests(Readiness::objects);
}

void Controller::follow_goal() {
    syntax_.emplace(script_);
    PreviewRun preview(*result_->resources, script_, goal_);
    const ScopedValue offered(preview_run_, &preview.run());
    while (!must_abandon_run()) {
        preview.advance();
        const Director::Active active(preview.run().playing_director());
        if (preview.progress(goal_) == PreviewRun::Progress::approaching) poll();
        while (!must_abandon_run() && preview.progress(goal_) != PreviewRun::Progress::approaching)
            wait_in_preview(preview.progress(goal_));
    }
}

void Controller::wait_in_preview(PreviewRun::Progress progress) {
    using enum PreviewRun::Progress;
    const Clock::time_point now = Clock::now();
    if (progress == past)
        must_restart_preview_ = preview_time_ < quick_preview || now - moved_at_ > settle_time;
    if (progress == reached && !std::exchange(has_arrived_, true)) {
        preview_time_ = now - preview_started_at_;
        Director::current().collect_garbage();
        if (script_ != result_->script && !found_changes_) render_draft();
        check_effect();
        write_found_changes();
    }
    if (must_abandon_run()) return;
    const PreviewRun::Goal before = goal_;
    serve_requests(progress == reached ? Readiness::objects : Readiness::previewing);
    if (must_abandon_run() || goal_ != before) return;
    if (progress == reached && must_publish_objects_ &&
        (!is_playing_ || now - objects_published_at_ > settle_time))
        publish_objects();
    bus_.wait(must_publish_objects_ ? 20ms : file_poll_interval);
}

bool Controller::poll() {
    const Clock::time_point now = Clock::now();
    if (bus_.wants_stop.exchange(false) || (handling_since_ && now - *handling_since_ > max_request_time))
        throw Error(
            handling_since_ ? "this has taken too long, and was stopped" : "the script was stopped here",
            Error::Kind::halted)
            .at(Director::current().current_span());
    // In the middle of a slot's read, the objects are in no state to be left.
    if (handling_since_ || now - served_at_ < 4ms) return false;
    serve_requests(readiness_);
    return must_abandon_run();
}

void Controller::serve_requests(Readiness readiness) {
    check_interrupt();
    poll_files();
    const auto accepts = [&](const std::string& kind) {
        return !requests().contains(kind) || requests().at(kind).needs <= readiness;
    };
    for (const PreviewRun::Goal before = goal_; !must_abandon_run();) {
        if (goal_ != before) readiness = std::min(readiness, Readiness::previewing);
        const std::optional<Json> request = bus_.take(accepts);
        if (!request) break;
        const ScopedValue timing(handling_since_, std::optional(Clock::now()));
        try {
            const Request& known = requests().at((*request)["do"]);
            if (known.needs == Readiness::objects && !script_)
                throw Error("the script must run before this can be done");
            (this->*known.handle)(*request);
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted) throw;
            bus_.announce(error);
            must_render_ = must_publish_objects_ = true;
        } catch (const std::exception& failure) {
            bus_.announce(Error(std::string("the studio cannot use this request: ") + failure.what()));
        }
    }
    // Until an edit has been shot, its preview stays on screen.
    if (must_render_ && !job_ && result_ && result_->cut) render(picture(), !camera_override_);
    bus_.send_log();
    served_at_ = Clock::now();
}

void Controller::poll_files() {
    if (Clock::now() - files_polled_at_ < file_poll_interval) return;
    files_polled_at_ = Clock::now();
    // Data that is still being written is ignored until it settles, and never interrupts a run.
    auto changed =
        readiness_ == Readiness::shooting ? changed_inputs_ : RunFiles::current()->watched().changed();
    const bool has_settled =
        readiness_ != Readiness::shooting && !changed.empty() && changed == changed_inputs_;
    changed_inputs_ = std::move(changed);
    if (!file_.refresh() && !has_settled) return;
    if (job_ && job_->kind == RunJob::Kind::edit)
        bus_.announce(Error("a file has been changed elsewhere meanwhile, so this change was not written"));
    job_ = {.text = file_.text()};
    found_changes_.reset();
    previous_value_.reset();
}

}  // namespace oscar::app
