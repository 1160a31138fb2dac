#pragma once

// The prompt's run. Its objects always match what the transcript makes when run as a script, so a statement
// is undone by removing it from the transcript and replaying the rest silently.
//
// While the cursor is in a scene, the run is paused at one of its frames. A read-only statement sees that
// moment. A statement that changes something is inserted just before the scene's start, and so holds for the
// whole scene.

#include "app/common/front_end_options.hpp"
#include "app/prompt/journal.hpp"
#include "engine/run.hpp"

namespace oscar {

class Workbench {
public:
    Workbench(const FrontEndOptions& line, Notices& notices, std::ostream& printed);

    /// Runs an entry and prints its result. A failed entry leaves no trace; the changes of an interrupted one
    /// stay until the next replay.
    void run(Entry entry);
    /// Takes back the last statement that was kept. False if there is none.
    bool undo();

    /// Moves the cursor to a time in the named scene; with no name, in the current scene, or else the newest.
    void visit(double seconds, const std::string& scene);
    void step(int frames);
    void leave_scene() { visit_.reset(); }
    /// The cursor for the prompt's text, as in "film 2.5 s". Empty outside a scene.
    std::string whereabouts() const;

    Shot snapshot();
    /// Replays the transcript, keeping its shots. If no scene was started, starts one.
    Run& shoot_everything();
    std::string script(const std::string& path);
    void finish() { output_.end_redirection(); }

    /// The run, replayed first if it no longer matches the transcript.
    Run& updated_run();
    /// The run as it stands, which is good enough for names and classes.
    Run& run_as_is() { return run_; }

private:
    struct Visit {
        std::string scene;
        /// The index of the entry that starts the scene; past the last if none does.
        std::size_t entry;
        std::size_t scenes_skipped;  ///< How many scenes the same entry starts before this one.
        double seconds = 0;
    };

    void stray() {
        has_strayed_ = true;
        is_held_ = false;
    }
    void restore_what_was_superseded_by(std::uint64_t number);
    /// Evaluates a question at the cursor's frame.
    void ask(const Entry& entry);
    /// Moves changes typed after a scene's `start!` to before it. Returns the new index of the starting
    /// entry.
    std::size_t take_along_late_changes(std::size_t start);
    void start_afresh(ShotPolicy shots);
    void drop_loose_changes();
    /// Brings the run to its state after the first `count` entries, replaying if need be.
    void reach(std::size_t count);
    void replay_up_to(std::size_t count);
    Value execute(const Entry& entry);
    void perform(Entry entry, std::size_t position);
    /// Runs the entry at the cursor's frame if it changes nothing there. Otherwise returns false.
    bool try_as_look(const Entry& entry);
    void show_result(const Entry& entry, const Value& result);

    Visit visit_to(const std::string& scene);
    /// Leaves the run paused after the scene's first tick.
    void enter(const Visit& visit);
    /// Plays to the cursor, rounding its time to a frame of the scene. Returns the scene's frame rate.
    double go_to(Visit& visit, bool in_silence);

    const FrontEndOptions& line_;
    Notices& notices_;
    Output output_;
    Journal journal_;
    Run run_;
    Run::Active active_{run_};
    std::size_t applied_ = 0;   ///< How many entries the run has carried out.
    bool has_strayed_ = false;  ///< The run has diverged from the transcript.
    bool is_held_ = false;      ///< The run has diverged only by playing to the cursor.
    bool has_loose_changes_ = false;  ///< An interrupted statement has left changes behind.
    std::optional<Visit> visit_;
    std::uint64_t entries_typed_ = 0;
};

}  // namespace oscar
