#pragma once

// The studio's controller. The script file is the only state: every change is an edit to its text, which is
// run, and written if it works.
//
// One thread alternates between two kinds of run. It shoots the whole script into a RunResult, which the
// PreviewRenderer draws from; and it holds a PreviewRun paused at the frame that is shown, for objects to
// inspect and edit. It serves the pages between ticks. A script may also compute for ever without a tick, so
// a step monitor serves them too, and cancels such a script as Ctrl-C would.

#include "app/common/terminal.hpp"
#include "app/studio/change_finder.hpp"
#include "app/studio/editing/script_file.hpp"
#include "app/studio/editing/script_rewriter.hpp"
#include "app/studio/message_bus.hpp"
#include "app/studio/preview_renderer.hpp"
#include "app/studio/preview_run.hpp"
#include "app/studio/recording_job.hpp"
#include "app/studio/studio.hpp"
#include "base/hash.hpp"

namespace oscar::app {

struct Entry;

class Controller {
public:
    Controller(const StudioOptions& line, Console& console);
    [[noreturn]] void run();

private:
    using Clock = Console::Clock;
    /// How far the runs have got, in rising order. Each kind of request needs a minimum.
    enum class Readiness : std::uint8_t { shooting, previewing, objects };
    struct Request {
        Readiness needs;
        void (Controller::*handle)(const Json&);
    };
    /// The intended result of a camera edit, which is checked after the script has run.
    struct CameraEdit {
        Camera before;
        Camera wanted;
        std::int64_t frame;
        std::string other_driver;  ///< What else moves the camera, for messages.
    };
    /// A version of the script's text that is waiting to be shot.
    struct RunJob {
        enum class Kind : std::uint8_t { from_disk, undone, edit };
        Kind kind = Kind::from_disk;
        std::string text;
        std::vector<std::string> remarks;
        std::optional<CameraEdit> camera_edit;
    };

    // controller.cpp: the runs.
    void shoot(const RunJob& job);
    /// Runs the whole text. Null if a newer job has cancelled the run.
    std::shared_ptr<const RunResult> run_whole_script(const std::string& text, bool is_fresh);
    /// Makes a result the film that is shown, and writes the edit that it came from, if any.
    void adopt(const std::shared_ptr<const RunResult>& run_result, const RunJob& job);
    void report_failure(const Error& error, const RunJob& job);
    /// Throws if the camera edit had too little effect. Returns a remark if it came only near, or else "".
    std::string check_camera_edit(const CameraEdit& camera_edit, const RunResult& run_result) const;
    void run_preview();
    /// Keeps a preview at the goal until another run is needed.
    void follow_goal();
    void wait_in_preview(PreviewRun::Progress progress);
    /// Serves the pages during a run, at most every few milliseconds. True if the run is to be abandoned.
    bool poll();
    void serve_requests(Readiness readiness);
    void poll_files();
    bool must_abandon_run() const { return job_ || must_restart_preview_; }

    // controller_display.cpp: what the pages see.
    void go_to(std::int64_t frame);
    void choose_goal();
    /// The active pane. Null if the frame shows no scene.
    const Pane* pane() const { return scene_pane(const_cast<Composition&>(frame_picture_), pane_); }
    /// The current frame, with the user's camera override applied.
    Composition picture() const;
    const Camera& view() const;
    void render(Composition shown, bool is_of_film);
    void render_draft();
    void publish_film();
    void publish_state();
    void publish_objects();
    void publish_handles(const Vec3& shift = Vec3(0));

    // controller_requests.cpp: requests that change no text.
    static const std::map<std::string, Request>& requests();
    /// The pair of numbers in a field of the request. Zeros if the field is absent.
    static Vec2 pair_in(const Json& request, const char* name);
    void seek(const Json& request);
    void steer(const Json& request);
    void reset_view(const Json& request);
    void select(const Json& request);
    void choose_pane(const Json& request);
    void click(const Json& request);
    void undo_or_redo(const Json& request);
    void run_again(const Json& request);
    void record(const Json& request);

    // controller_edits.cpp and controller_scripting.cpp: requests that change the text.
    /// Applies a change to the text. Until `is_done` it is only previewed, and the next change builds on it.
    void edit(bool is_done, const std::function<void(ScriptRewriter&)>& change);
    void assign(ScriptRewriter& rewriter, const Assignment& assignment);
    void aim(ScriptRewriter& rewriter, const Camera& present, const Camera& wanted);
    void keep_view(const Json& request);
    void set(const Json& request);
    void move(const Json& request);
    void set_key(const Json& request);
    void shift_key(const Json& request);
    void run_console_line(const Json& request);
    void run_console_entry(const Entry& entry, bool is_alone,
                           std::vector<std::function<void(ScriptRewriter&)>>& changes);
    void run_script_action(const Json& request);
    void write_found_changes();
    void check_effect();

    const StudioOptions& line_;
    Console& console_;
    ScriptFile file_;
    MessageBus bus_;
    PreviewRenderer renderer_;
    std::optional<RecordingJob> recording_;

    std::optional<RunJob> job_;
    std::shared_ptr<const RunResult> result_;  ///< Of the last run that succeeded.
    std::optional<Error> failure_;             ///< The error in the text on disk, if any.
    Readiness readiness_ = Readiness::shooting;
    bool must_restart_preview_ = false;
    /// The text that is being previewed, which in the middle of a gesture is ahead of the file.
    std::shared_ptr<const Source> script_;
    engine::Run* preview_run_ = nullptr;  ///< Set while there are objects.
    std::optional<ScriptEditor> syntax_;
    std::vector<std::string> remarks_;
    std::optional<CameraEdit> camera_edit_;
    Digest printed_;  ///< The hash of all that the last fresh run has printed.
    /// The flag is whether the gesture is done.
    std::optional<std::pair<FoundChanges, bool>> found_changes_;
    /// The old value of the slot that was last set.
    std::optional<Assignment> previous_value_;

    std::int64_t frame_ = 0;
    std::size_t pane_ = 0;
    PreviewRun::Goal goal_;
    Composition frame_picture_;
    std::optional<Camera> camera_override_;
    std::string selection_;
    bool is_playing_ = false;
    bool is_steering_ = false;
    bool must_render_ = false;
    bool must_publish_objects_ = false;
    bool has_arrived_ = false;

    std::vector<std::pair<std::string, Digest>> changed_inputs_;
    std::optional<Clock::time_point> handling_since_;
    Clock::time_point served_at_, files_polled_at_, moved_at_, objects_published_at_, preview_started_at_;
    Clock::duration preview_time_{};
};

}  // namespace oscar::app
