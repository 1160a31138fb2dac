#pragma once

// A run of a script: its objects, the statements that have made them, and the film that they leave. Every
// front end drives one.
//
//     Run run(output, notices, options);
//     run.load(Statement::script(source));
//     while (run.advance()) look_at(run.snapshot());  // it is paused between two ticks
//
// Objects cannot be copied back in time. A run goes back by making its objects anew and replaying its journal
// of statements, which gives the same result since commands and pipes give what they gave before. Undoing at
// the prompt, seeking in the studio and an editor's branches all work so.
//
// A run belongs to one thread at a time, and any number of paused runs may take turns on a thread. Code that
// touches a run's objects itself must hold a Run::Active or a Director::Active meanwhile.

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "classes/edit/run_brancher.hpp"
#include "director/director.hpp"
#include "director/output.hpp"
#include "engine/recorded_inputs.hpp"
#include "engine/statement.hpp"
#include "formats/library/data_library.hpp"
#include "stage/film_results.hpp"
#include "stage/film_settings.hpp"

namespace oscar::classes {
struct Playback;
class Scene;
}  // namespace oscar::classes

namespace oscar::engine {

struct RunOptions {
    Director::Options script;
    FilmSettings film;
    std::string cache_folder;     ///< If empty, data indexes and costly geometry are not cached.
    bool is_interactive = false;  ///< As at the prompt, where classes and objects may be defined again.
    /// Called every few hundred steps of the script, so that one which computes for ever can be stopped.
    StepBudget::Monitor step_monitor;

    // Runs of one script may share these, if each has ended before the next begins.

    /// If it is null, the run has a library of its own, and looks at its files afresh when it restarts.
    std::shared_ptr<formats::DataLibrary> library;
    std::shared_ptr<RecordedInputs> inputs;
};

class Run : private classes::RunBrancher {
public:
    /// While `output` is muted the run counts as a replay: it prints nothing, writes no files, and does not
    /// run commands or programs a second time.
    Run(Output& output, Notices& notices, RunOptions options = {});
    Run(const Run&) = delete;
    Run& operator=(const Run&) = delete;
    ~Run() override;

    /// While one lives, this thread may use the run's objects, even after the run has gone back and made them
    /// anew.
    class Active {
    public:
        explicit Active(Run& run) : run_(run) { run.active_.emplace(run.director()); }
        Active(const Active&) = delete;
        Active& operator=(const Active&) = delete;
        ~Active() { run_.active_.reset(); }

    private:
        Run& run_;
    };

    // Going forward. A statement that throws is dropped from the journal, with those loaded after it.

    /// Adds a statement to the journal, for `advance` to carry out.
    void load(Statement statement);
    /// Runs to the end of the next tick of a scene or an editor. Returns false if the journal ends first.
    bool advance();
    /// Loads a statement and carries it out to its end. Its value lasts until the script next runs.
    Value execute(Statement statement);
    /// Executes a whole script as far as it can without printing, commands, pipes or writing files.
    void dry_run(const std::shared_ptr<const Source>& script);
    /// Carries out a statement at once, even in a pause. It is not journalled, so a replay lacks what it
    /// does.
    Value evaluate(const Statement& statement) const;

    // Going back.

    /// Goes to the first tick at or after a time of the scene or the editor that is playing. An earlier time
    /// is reached by a replay. False if that ends first, which leaves the run paused just after its end.
    bool seek(double seconds);
    /// Goes back to before the first statement, and keeps the journal.
    void restart();
    /// Replays the journal in a silent run of its own, for as long as `goes_on` holds. This one is not
    /// changed.
    void replay_aside(const FilmSettings& settings, const std::function<bool()>& goes_on) const;
    /// Starts again with an empty journal.
    void reset(const FilmSettings& settings);

    // Queries.

    /// Whether it is paused between two ticks of a scene or an editor.
    bool is_playing() const;
    /// Null unless the run is paused inside a scene.
    classes::Scene* playing_scene() const;
    /// Tells an error that came between two ticks, such as an interruption, where and when the run is paused.
    void locate(Error& error) const;
    /// The picture of the present moment. A scene must be playing.
    Shot snapshot() const;
    /// Returns the frame that the last tick completed, if any, and only once. It lets frames be drawn ahead
    /// while data is still arriving.
    std::optional<Shot> take_frame_shot();
    /// The newest unstarted scene of that name, or of any name if it is empty. Null if there is none.
    classes::Scene* unstarted_scene(const std::string& name) const;
    /// The names that the last statement has given to new objects in place of older ones.
    const std::vector<std::string>& replaced_names() const { return replaced_names_; }

    // The references below are valid until the run restarts.

    Director& director() const;
    /// The director of the branch in which an editor's scene is playing, or else `director()`.
    Director& playing_director() const;
    const classes::Playback& playback() const;
    FilmResults& results() const;
    /// The files that the recorders ask for, in a script that has no editor.
    std::vector<FilmFile> recorder_files() const;
    formats::DataLibrary& library() const;
    geometry::GeometryStore& geometry() const { return library().geometry; }

    Notices& notices() const { return notices_; }
    liaisons::ExternalInputs& external_inputs() const { return options_.inputs->external_inputs; }
    classes::UserInput& user_input() const { return *options_.inputs->user_input; }
    const FilmSettings& settings() const { return options_.film; }

private:
    struct State;
    /// What a run knows of the run that has opened it as a branch.
    struct BranchOrigin {
        Run& parent;
        classes::SceneChain chain;
        bool was_muted;
        bool has_reached_editor = false;
        std::optional<classes::BranchResult> result;
    };

    /// Goes on to the next pause of any kind, or to the end of a statement. False if there is nothing to do.
    bool resume();
    std::optional<Value> begin(const Statement& statement);
    /// Reports the errors and warnings that can be found only once a script has ended.
    void finish_script(const std::shared_ptr<const Source>& script);
    ChildResult run_command(const std::string& command, const std::string& folder);
    bool may_replace(const Object& old);
    std::shared_ptr<formats::DataLibrary> shared_library() const;

    // In run_branches.cpp.
    std::optional<classes::BranchResult> advance_branch(const classes::SceneChain& chain) override;
    const classes::SceneChain* reach_editor(std::size_t editor) override;
    void end_branch(classes::BranchResult result) override;
    void open_branch(const classes::SceneChain& chain);
    /// Skips the pauses on the way to the editor.
    void resume_as_branch();

    Output& output_;
    Notices& notices_;
    RunOptions options_;
    std::vector<Statement> journal_;
    std::size_t statements_begun_ = 0;
    /// Scenes and editors started, in branches too, so that `seek` can find the same one in a replay.
    std::size_t plays_begun_ = 0;
    Value last_result_;
    /// Objects with this serial or later were made by the last statement.
    std::uint64_t first_new_serial_ = 0;
    std::vector<std::string> replaced_names_;
    std::unique_ptr<State> state_;
    std::optional<Director::Active> active_;
    std::optional<BranchOrigin> origin_;
    std::unique_ptr<Run> branch_;
};

}  // namespace oscar::engine
