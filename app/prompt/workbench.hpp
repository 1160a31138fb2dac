#pragma once

#include "app/common/front_end_options.hpp"
#include "app/prompt/journal.hpp"
#include "engine/session.hpp"

namespace oscar {

class Scene;

/// The prompt's objects. They are always what the journal makes when it is run as a script; so undoing a
/// statement, and going back in a scene, is running the journal again in silence.
///
/// While a scene is visited, it is held at one frame. A statement that only looks sees that moment. One that
/// changes something goes into the journal just before the scene's start, so it holds for the whole scene.
class Workbench {
public:
    Workbench(const FrontEndOptions& line, Notices& notices, std::ostream& printed);

    /// Runs it and prints its result. If it fails, it leaves no trace; if it is interrupted, what it has done
    /// stays until the journal is next run.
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
    Session& shoot_everything();
    std::string script(const std::string& path);
    void finish() { output_.end_redirection(); }

    /// Brought up to date.
    Session& session();
    /// As it stands, which is good enough for names and classes.
    Session& session_as_is() { return *session_; }

private:
    struct Visit {
        std::string scene;
        std::size_t entry;           ///< The one that starts it; past the last if none does.
        std::size_t scenes_skipped;  ///< Those that the same entry starts before it.
        double seconds = 0;
    };

    void stray() { has_strayed_ = true, is_held_ = false; }
    void restore_what_was_superseded_by(std::uint64_t number);
    /// In the visited scene.
    void ask(const Entry& entry);
    /// Gives the new place of the entry that starts the scene.
    std::size_t take_along_late_changes(std::size_t start);
    void start_afresh(bool makes_film);
    /// Makes the objects those of the first `count` entries.
    void reach(std::size_t count);
    void replay_up_to(std::size_t count);
    Value execute(const Entry& entry);
    static Value execute_in(Director& director, const Entry& entry);
    void perform(Entry entry, std::size_t position);
    /// If it changes nothing in the visited scene, runs it there.
    bool try_as_look(const Entry& entry);
    void show_result(const Entry& entry, const Value& result);

    Visit visit_to(const std::string& scene);
    Scene& enter(const Visit& visit);
    Scene& go_to(Visit& visit, bool in_silence);
    Scene* unstarted_scene(const std::string& name);

    const FrontEndOptions& line_;
    Notices& notices_;
    Output output_;
    Journal journal_;
    std::shared_ptr<Outside> outside_ = std::make_shared<Outside>();
    std::unique_ptr<Session> session_;
    std::size_t applied_ = 0;   ///< How many entries the session has run.
    bool has_strayed_ = false;  ///< It has also run something else.
    bool is_held_ = false;      ///< That was the visited scene, and no more.
    bool has_loose_changes_ = false;
    std::optional<Visit> visit_;
    std::uint64_t entries_typed_ = 0;
};

}  // namespace oscar
