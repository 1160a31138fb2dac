#pragma once

// The prompt's run. Its objects always match what the transcript makes when run as a script, so a statement
// is undone by removing it from the transcript and replaying the rest silently.
//
// While the cursor is in a scene, the run is paused at one of its frames. A read-only statement sees that
// moment. A statement that changes something is inserted just before the scene's start, and so holds for the
// whole scene.

#include "app/common/front_end_options.hpp"
#include "app/prompt/transcript.hpp"
#include "engine/run.hpp"

namespace oscar::app {

class InteractiveRun {
public:
    InteractiveRun(const FrontEndOptions& line, Notices& notices, std::ostream& printed);

    /// Runs an entry and prints its result. A failed entry leaves no trace; the changes of an interrupted one
    /// stay until the next replay.
    void run(Entry entry);
    /// Takes back the last statement that was kept. False if there is none.
    bool undo();

    /// Moves the cursor to a time in the named scene; with no name, in the current scene, or else the newest.
    void seek_to(double seconds, const std::string& scene);
    void step(int frames);
    void leave_scene() { cursor_.reset(); }
    /// The cursor for the prompt's text, as in "film 2.5 s". Empty outside a scene.
    std::string cursor_label() const;

    Shot snapshot();
    /// Replays the transcript, keeping its shots. If no scene was started, starts one.
    engine::Run& shoot_everything();
    std::string script(const std::string& path);
    void finish() { output_.end_redirection(); }

    /// The run, replayed first if it no longer matches the transcript.
    engine::Run& updated_run();
    /// The run as it stands, which is good enough for names and classes.
    engine::Run& current_run() { return run_; }

private:
    struct SceneCursor {
        std::string scene;
        /// The index of the entry that starts the scene; past the last if none does.
        std::size_t entry;
        std::size_t scenes_skipped;  ///< How many scenes the same entry starts before this one.
        double seconds = 0;
    };

    void invalidate() {
        needs_replay_ = true;
        is_at_cursor_ = false;
    }
    void restore_what_was_superseded_by(std::uint64_t number);
    /// Evaluates a question at the cursor's frame.
    void ask(const Entry& entry);
    /// Moves changes typed after a scene's `start!` to before it. Returns the new index of the starting
    /// entry.
    std::size_t hoist_late_changes(std::size_t start);
    void restart(ShotPolicy shots);
    void drop_partial_changes();
    /// Brings the run to its state after the first `count` entries, replaying if need be.
    void sync_to(std::size_t count);
    void replay_up_to(std::size_t count);
    Value execute(const Entry& entry);
    void execute_and_record(Entry entry, std::size_t position);
    /// Runs the entry at the cursor's frame if it changes nothing there. Otherwise returns false.
    bool try_read_only(const Entry& entry);
    void show_result(const Entry& entry, const Value& result);

    SceneCursor cursor_for(const std::string& scene);
    /// Leaves the run paused after the scene's first tick.
    void enter(const SceneCursor& cursor);
    /// Plays to the cursor, rounding its time to a frame of the scene. Returns the scene's frame rate.
    double go_to(SceneCursor& cursor, bool is_silent);

    const FrontEndOptions& line_;
    Notices& notices_;
    Output output_;
    Transcript transcript_;
    engine::Run run_;
    engine::Run::Active active_{run_};
    std::size_t applied_ = 0;           ///< How many entries the run has carried out.
    bool needs_replay_ = false;         ///< The run has diverged from the transcript.
    bool is_at_cursor_ = false;         ///< The run has diverged only by playing to the cursor.
    bool has_partial_changes_ = false;  ///< An interrupted statement has left changes behind.
    std::optional<SceneCursor> cursor_;
    std::uint64_t entries_typed_ = 0;
};

}  // namespace oscar::app
