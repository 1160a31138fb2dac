#pragma once

// The prompt's run. Its objects are always what the transcript makes when it is run as a script, so a statement is
// undone by taking it out of the transcript and replaying the rest in silence.
//
// While a scene is visited, the run is paused at one of its frames. A statement that only looks sees that moment.
// One that changes something goes into the transcript just before the scene's start, and so holds for the whole
// scene.

#include "app/common/front_end_options.hpp"
#include "app/prompt/journal.hpp"
#include "engine/run.hpp"

namespace oscar {

class Workbench {
public:
    Workbench(const FrontEndOptions& line, Notices& notices, std::ostream& printed);

    /// Runs it and prints its result. If it fails, it leaves no trace; if it is interrupted, what it has done
    /// stays until the transcript is next run.
    void run(Entry entry);
    /// Takes back the last statement that was kept. False if there is none.
    bool undo();

    /// `scene` is a name; with none, the visited scene, or else the newest.
    void visit(double seconds, const std::string& scene);
    void step(int frames);
    void leave_scene() { visit_.reset(); }
    /// "film 2.5 s", or nothing outside a scene.
    std::string whereabouts() const;

    Shot snapshot();
    /// Runs everything for a film, and a scene that was never started too if there is no other.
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
        std::size_t entry;           ///< The one that starts it; past the last if none does.
        std::size_t scenes_skipped;  ///< Those that the same entry starts before it.
        double seconds = 0;
    };

    void stray() { has_strayed_ = true, is_held_ = false; }
    void restore_what_was_superseded_by(std::uint64_t number);
    /// Answers a question in the visited scene.
    void ask(const Entry& entry);
    /// Gives the new index of the entry that starts the scene.
    std::size_t take_along_late_changes(std::size_t start);
    void start_afresh(ShotPolicy shots);
    void drop_loose_changes();
    /// Makes the objects those of the first `count` entries.
    void reach(std::size_t count);
    void replay_up_to(std::size_t count);
    Value execute(const Entry& entry);
    void perform(Entry entry, std::size_t position);
    /// If it changes nothing in the visited scene, runs it there.
    bool try_as_look(const Entry& entry);
    void show_result(const Entry& entry, const Value& result);

    Visit visit_to(const std::string& scene);
    /// Leaves the run paused after the scene's first tick.
    void enter(const Visit& visit);
    /// Rounds the visit's time to a frame that the scene has, and gives the scene's rate of frames.
    double go_to(Visit& visit, bool in_silence);

    const FrontEndOptions& line_;
    Notices& notices_;
    Output output_;
    Journal journal_;
    Run run_;
    Run::Active active_{run_};
    std::size_t applied_ = 0;   ///< How many entries the run has carried out.
    bool has_strayed_ = false;  ///< It has also done something else, and must be replayed.
    bool is_held_ = false;      ///< All else that it has done is to play into the visited scene.
    bool has_loose_changes_ = false;  ///< A statement was stopped halfway, and its changes are still there.
    std::optional<Visit> visit_;
    std::uint64_t entries_typed_ = 0;
};

}  // namespace oscar
