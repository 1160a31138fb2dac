// The runs of the script, and when to leave one for another.
#include "app/studio/desk.hpp"

#include <fmt/format.h>

#include <iostream>
#include <set>

#include "app/common/script_files.hpp"
#include "app/studio/studio.hpp"
#include "base/archive.hpp"
#include "base/interrupt.hpp"
#include "base/late_library.hpp"
#include "base/run_files.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "base/watched_inputs.hpp"
#include "director/output.hpp"

namespace oscar {

namespace {

using namespace std::chrono_literals;

constexpr auto between_looks_at_disk = 120ms;
constexpr auto longest_request = 3s;
/// If a preview run takes longer than `quick_preview`, seeking backwards waits for a pause of `settle_time`.
constexpr auto quick_rehearsal = 40ms;
constexpr auto rest = 150ms;

}  // namespace

bool run_studio(const StudioOptions& options, Console& console) {
    Desk(options, console).run();
}

Desk::Desk(const StudioOptions& line, Console& console)
    : line_(line),
      console_(console),
      file_(line.script),
      bulletin_(line.listens),
      painter_([this](std::string picture) { bulletin_.publish_as_is("picture", std::move(picture), true); },
               [this](const Error& error) { bulletin_.announce(error); }),
      order_(Order{.text = file_.text()}) {
    console.tell("the studio is at " + bulletin_.url() + "\n");
    if (line.listens && !line.listens->is_loopback())
        console.tell(Diagnostic("other machines can reach this port, and nothing on it is encrypted")
                         .report(Severity::warning));
}

void Desk::run() {
    while (true) {
        if (order_) {
            shoot(*std::exchange(order_, {}));
        } else {
            rehearse();
        }
    }
}

std::shared_ptr<const Rushes> Desk::rushes_of(const std::string& text, bool is_fresh) {
    if (is_fresh) {
        RunFiles::current()->watched().start({line_.cache_folder, late_library_folder(), file_.path()});
        changed_inputs_.clear();
        RunFiles::current()->begin_again();
        claim_script(file_.path());
    }
    const auto tell = [this, told = std::set<std::string>()](const std::string& notice) mutable {
        // An edit shifts a warning's location, so repeats are recognised without it.
        const std::string headline = notice.substr(0, notice.find('\n'));
        if (!told.insert(headline.substr(headline.find(": ") + 1)).second) return;
        bulletin_.log("note", notice);
        console_.tell(notice);
    };
    Output output(std::cout);
    output.is_muted = !is_fresh;
    Digest printed;
    output.intercept = [&](const std::string& line) {
        printed = hash_of(printed, line);
        if (!output.is_muted && !output.is_redirected()) bulletin_.log("printed", line);
        return false;
    };
    const auto stop_if_outdated = [this](double) {
        if (poll()) throw Error("the script is to be run again", Error::Kind::halted);
    };
    auto rushes = std::make_shared<Rushes>(is_fresh ? std::make_shared<Stock>(line_, tell, stop_if_outdated) : rushes_->stock,
                                           std::make_shared<Source>(Source{file_.path(), text}));
    {
        Run whole(output, rushes->stock->notices, rushes->stock->run_options(ShotPolicy::keep));
        whole.load(Statement::script(rushes->script));
        while (whole.advance()) {
            const Director::Active active(whole.playing_director());
            rushes->note_tick(whole.playing_director());
            if (poll()) return nullptr;
        }
        rushes->take_film(whole.results());
    }
    // The script would now write different output, which a command or the script itself may read.
    if (!is_fresh && printed != printed_ && RunFiles::current()->watched().has_written_output())
        return rushes_of(text, true);
    if (is_fresh) printed_ = printed;
    return rushes;
}

std::string Desk::check_aim(const Aim& aim, const Rushes& rushes) const {
    if (!rushes.cut || frame_ != aim.frame) return "";
    Composition shown = rushes.cut->frame(static_cast<double>(std::min(frame_, rushes.cut->frames() - 1)));
    const Pane* result = scene_pane(shown, pane_);
    const auto miss = [&](const View& view) {
        return (glm::distance(view.position, aim.wanted.position) +
                glm::distance(view.focal_point, aim.wanted.focal_point)) /
               aim.wanted.distance();
    };
    constexpr double rounding = 0.004;
    const double left = result != nullptr ? miss(result->shot->camera) : 0;
    if (left > rounding && left > miss(aim.before) / 2)
        throw Error(aim.rival + " decides where the camera is at this time, so this was not written")
            .hint("change that, or look around with Free look");
    return left > 5 * rounding
               ? aim.rival + " moves this camera too, so the picture is not quite the one that you chose"
               : "";
}

void Desk::adopt(const std::shared_ptr<const Rushes>& rushes, const Order& order) {
    std::vector<std::string> remarks = order.remarks;
    if (const std::string remark = order.aim ? check_aim(*order.aim, *rushes) : ""; !remark.empty())
        remarks.push_back(remark);
    if (order.kind == Order::Kind::edit) file_.write(order.text);
    rushes_ = rushes;
    failure_.reset();
    go_to(frame_);
    if (!remarks.empty()) bulletin_.announce("note", joined(remarks, "; "));
}

void Desk::report_failure(const Error& error, const Order& order) {
    if (order.kind == Order::Kind::edit) {
        bulletin_.announce(error);
        former_value_.reset();
    } else {
        failure_ = error;
        console_.tell(error.report());
    }
}

void Desk::shoot(const Order& order) {
    must_rehearse_ = bulletin_.wants_stop = false;
    readiness_ = Readiness::shooting;
    tell_state();
    bool is_adopted = false;
    try {
        auto rushes =
            rushes_of(order.text, order.kind == Order::Kind::from_disk || !rushes_ || RunFiles::current()->watched().has_read_own_output());
        if (rushes) adopt(rushes, order);
        is_adopted = rushes != nullptr;
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        if (!order_) report_failure(error, order);
    }
    if (!is_adopted && order_ && order.kind == Order::Kind::edit) {
        bulletin_.announce(Error("the script has been changed elsewhere meanwhile, so this change was not written"));
        former_value_.reset();
    }
    std::cout.flush();
    if (!is_steering_) own_view_.reset();
    script_ = rushes_ ? rushes_->script : nullptr;
    must_paint_ = true;
    tell_film();
}

void Desk::rehearse() {
    must_rehearse_ = has_arrived_ = bulletin_.wants_stop = false;
    must_tell_objects_ = true;
    readiness_ = Readiness::rehearsing;
    rehearsed_at_ = Clock::now();
    tell_state();
    try {
        if (script_) return follow_goal();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        if (must_leave()) return;
        bulletin_.announce(error);
        found_changes_.reset();
        if (std::exchange(script_, rushes_->script) != rushes_->script) return void(must_paint_ = true);
    }
    // There are no objects until the script is mended.
    for (const Temporarily none(script_, {}); !must_leave(); bulletin_.wait(between_looks_at_disk))
        attend(Readiness::objects);
}

void Desk::follow_goal() {
    syntax_.emplace(script_);
    Rehearsal preview(*rushes_->stock, script_, goal_);
    const Temporarily offered(preview_run_, &preview.run());
    while (!must_leave()) {
        preview.advance();
        const Director::Active active(preview.run().playing_director());
        if (preview.progress(goal_) == Rehearsal::Progress::on_the_way) poll();
        while (!must_leave() && preview.progress(goal_) != Rehearsal::Progress::on_the_way)
            wait_in_preview(preview.progress(goal_));
    }
}

void Desk::wait_in_preview(Rehearsal::Progress progress) {
    using enum Rehearsal::Progress;
    const Clock::time_point now = Clock::now();
    if (progress == past) must_rehearse_ = rehearsal_time_ < quick_rehearsal || now - moved_at_ > rest;
    if (progress == there && !std::exchange(has_arrived_, true)) {
        rehearsal_time_ = now - rehearsed_at_;
        Director::current().collect_garbage();
        if (script_ != rushes_->script && !found_changes_) paint_draft();
        check_effect();
        write_found_changes();
    }
    if (must_leave()) return;
    const Rehearsal::Goal before = goal_;
    attend(progress == there ? Readiness::objects : Readiness::rehearsing);
    if (must_leave() || goal_ != before) return;
    if (progress == there && must_tell_objects_ && (!is_playing_ || now - objects_told_at_ > rest))
        tell_objects();
    bulletin_.wait(must_tell_objects_ ? 20ms : between_looks_at_disk);
}

bool Desk::poll() {
    const Clock::time_point now = Clock::now();
    if (bulletin_.wants_stop.exchange(false) || (handling_since_ && now - *handling_since_ > longest_request))
        throw Error(
            handling_since_ ? "this has taken too long, and was stopped" : "the script was stopped here",
            Error::Kind::halted).at(Director::current().place());
    // In the middle of a slot's read, the objects are in no state to be left.
    if (handling_since_ || now - attended_at_ < 4ms) return false;
    attend(readiness_);
    return must_leave();
}

void Desk::attend(Readiness readiness) {
    check_interrupt();
    look_at_disk();
    const auto accepts = [&](const std::string& kind) {
        return !requests().contains(kind) || requests().at(kind).needs <= readiness;
    };
    for (const Rehearsal::Goal before = goal_; !must_leave();) {
        if (goal_ != before) readiness = std::min(readiness, Readiness::rehearsing);
        const std::optional<Json> request = bulletin_.take(accepts);
        if (!request) break;
        const Temporarily timing(handling_since_, std::optional(Clock::now()));
        try {
            const Request& known = requests().at((*request)["do"]);
            if (known.needs == Readiness::objects && !script_)
                throw Error("the script must run before this can be done");
            (this->*known.handle)(*request);
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted) throw;
            bulletin_.announce(error);
            must_paint_ = must_tell_objects_ = true;
        } catch (const std::exception& failure) {
            bulletin_.announce(Error(std::string("the studio cannot use this request: ") + failure.what()));
        }
    }
    // Until an edit has been shot, its preview stays on screen.
    if (must_paint_ && !order_ && rushes_ && rushes_->cut) paint(picture(), !own_view_);
    bulletin_.send_log();
    attended_at_ = Clock::now();
}

void Desk::look_at_disk() {
    if (Clock::now() - disk_seen_at_ < between_looks_at_disk) return;
    disk_seen_at_ = Clock::now();
    // Data that is still being written is ignored until it settles, and never interrupts a run.
    auto changed =
        readiness_ == Readiness::shooting ? changed_inputs_ : RunFiles::current()->watched().changed();
    const bool has_settled =
        readiness_ != Readiness::shooting && !changed.empty() && changed == changed_inputs_;
    changed_inputs_ = std::move(changed);
    if (!file_.refresh() && !has_settled) return;
    if (order_ && order_->kind == Order::Kind::edit)
        bulletin_.announce(
            Error("a file has been changed elsewhere meanwhile, so this change was not written"));
    order_ = {.text = file_.text()};
    found_changes_.reset();
    former_value_.reset();
}

}  // namespace oscar
