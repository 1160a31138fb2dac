#include "app/prompt/workbench.hpp"

#include <fmt/core.h>

#include "base/notices.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "classes/classes.hpp"
#include "classes/scene/scene.hpp"
#include "director/interpreter/compiler.hpp"
#include "director/objects/class.hpp"
#include "director/time/clock.hpp"
#include "parser/spelling.hpp"

namespace oscar {
namespace {

/// Sets a variable until the end of the scope.
template <class T>
class Temporarily {
public:
    Temporarily(T& variable, T value)
        : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
    Temporarily(const Temporarily&) = delete;
    Temporarily& operator=(const Temporarily&) = delete;
    ~Temporarily() { variable_ = std::move(before_); }

private:
    T& variable_;
    T before_;
};

bool is_query(const Node& node) {
    return node.kind == Syntax::send &&
           (node.children.back().text == "?" || node.children.back().text == "@");
}

/// It is typed for its answer, and whatever else it does, such as drawing a random number, is beside the
/// point.
bool is_question(const Entry& entry) {
    if (!entry.before.empty()) return true;
    if (entry.node.kind != Syntax::send) return false;
    const std::vector<Node>& parts = entry.node.children;
    const auto asks = [](const Node& part) {
        return part.text == "?" || part.text == "@" || is_named(part, "describe");
    };
    const bool is_of_throwaway = makes_object(parts[1]) && parts[1].text == "!";
    return asks(parts.back()) && (is_of_throwaway || std::all_of(parts.begin() + 1, parts.end(), asks));
}

bool surely_changes(const Entry& entry) {
    using enum Syntax;
    const Node& node = entry.node;
    if (node.kind != send)
        return node.kind == let || node.kind == make || node.kind == function ||
               node.kind == class_definition;
    return std::any_of(node.children.begin() + 1, node.children.end(), [](const Node& part) {
        return makes_object(part) || changes_slot(suffix_of(part.text[0]));
    });
}

/// Setters and commands give their receiver, which nobody needs to be shown.
bool is_receiver(const Value& result) {
    const auto* list = result.as<List>();
    return list != nullptr ? std::all_of(list->items.begin(), list->items.end(), is_receiver)
                           : result.is(Type::object);
}

}  // namespace

Workbench::Workbench(const CommandLine& line, Notices& notices, std::ostream& printed)
    : line_(line), notices_(notices), output_(printed) {
    start_afresh(false);
}

void Workbench::start_afresh(bool makes_film) {
    if (std::exchange(has_loose_changes_, false))
        notices_.note(Error("what the statement that was stopped had done so far is now undone"));
    session_.reset();  // a thread has one director at a time
    session_ = std::make_unique<Session>(output_, notices_, line_.options, line_.cache_folder);
    session_->production.overrides = line_.overrides;
    session_->production.makes_film = makes_film;
    Director& director = session_->director;
    director.may_replace = [](const Object&) { return false; };
    director.on_file_named = [this](const Place& literal, const std::string& path) {
        journal_.note_file(literal, path);
    };
    director.run_command = [this](const std::string& command, const std::string& folder) {
        return journal_.run_command(command, folder, output_.is_muted);
    };
    journal_.rewind_commands();
    applied_ = 0;
    has_strayed_ = is_held_ = false;
}

Value Workbench::execute(const Entry& entry) {
    Director& director = session_->director;
    director.renew_steps();
    for (const std::string& name : entry.replaced) {
        const Global& old = director.globals[name];
        if (old.kind == Global::Kind::object) director.retire(*old.value().as<Object>());
    }
    const auto compile = entry.is_expression ? compile_expression : compile_statement;
    return director.interpreter().call(*compile(director, entry.source, entry.node), {}, {});
}

void Workbench::reach(std::size_t count) {
    if (has_strayed_ || applied_ > count) start_afresh(false);
    replay_up_to(count);
}

void Workbench::replay_up_to(std::size_t count) {
    const Temporarily silence(output_.is_muted, true);
    while (applied_ < count) {
        Entry& entry = journal_.entries[applied_++];
        try {
            if (entry.counts()) execute(entry);
        } catch (Error& error) {
            has_strayed_ = true;
            if (error.kind == Error::Kind::interrupted) throw;
            notices_.warn(std::move(error).hint(
                "this earlier statement works no longer; `.save` keeps it as a comment"));
            entry.has_failed = true;
            start_afresh(session_->production.makes_film);
        }
    }
}

Session& Workbench::session() {
    visit_ ? void(go_to(*visit_, true)) : reach(journal_.entries.size());
    return *session_;
}

void Workbench::show_result(const Entry& entry, const Value& result) {
    if (!entry.is_expression || !entry.shows_result) return;
    const Syntax kind = entry.node.kind;
    const bool is_mere_effect =
        (kind == Syntax::call && result.is_nil()) ||
        (kind == Syntax::send && !is_query(entry.node) && (result.is_nil() || is_receiver(result)));
    if (!is_mere_effect) output_.print(to_text(kind == Syntax::name ? plain(result) : result) + "\n");
}

void Workbench::run(Entry entry) {
    if (visit_ && is_question(entry)) return ask(entry);
    if (visit_ && !surely_changes(entry) && try_as_look(entry)) return;
    // A scene that is made again takes the first one's place in the film.
    const std::string name = name_made_by(entry);
    for (Entry& earlier : journal_.entries) {
        if (name.empty() || !earlier.counts() || earlier.scenes != std::vector{name} ||
            !ends_in_start(earlier.node))
            continue;
        earlier.superseded_by = entries_typed_ + 1;
        visit_.reset();
        stray();
    }
    try {
        perform(std::move(entry), visit_ ? visit_->entry : journal_.entries.size());
    } catch (const Error&) {
        restore_what_was_superseded_by(entries_typed_ + 1);
        throw;
    }
}

void Workbench::restore_what_was_superseded_by(std::uint64_t number) {
    for (Entry& entry : journal_.entries) {
        if (entry.superseded_by != number) continue;
        entry.superseded_by = 0;
        stray();
    }
}

void Workbench::ask(const Entry& entry) {
    session();
    struct Afterwards {
        Workbench& bench;
        std::uint64_t changes = Tracked::changes();
        ~Afterwards() {
            if (Tracked::changes() != changes) bench.stray();
        }
    } const afterwards{*this};
    show_result(entry, execute(entry));
}

bool Workbench::try_as_look(const Entry& entry) {
    std::optional<Error> failure;
    try {
        session();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        failure = error;  // the statement may be what mends the scene
        reach(visit_->entry);
    }
    const std::uint64_t changes = Tracked::changes();
    try {
        const Temporarily silence(output_.is_muted, true);
        const Temporarily no_commands(session_->director.run_command,
                                      {[](const std::string&, const std::string&) -> ChildResult {
                                          throw Error("a command is a change", Error::Kind::halted);
                                      }});
        execute(entry);
    } catch (const Error& error) {
        if (Tracked::changes() != changes) stray();
        if (Tracked::changes() == changes || error.kind == Error::Kind::interrupted) throw;
    }
    if (Tracked::changes() != changes) {
        stray();
        return false;
    }
    if (failure) throw std::move(*failure);
    show_result(entry, execute(entry));
    return true;
}

void Workbench::perform(Entry entry, std::size_t position) {
    reach(position);
    Director& director = session_->director;
    const std::vector<std::string>& scenes = session_->production.scenes_started;
    const auto scenes_before = std::ssize(scenes);
    const std::uint64_t changes = Tracked::changes();
    std::vector<std::string> replaced;
    const Temporarily replacing(
        director.may_replace, {[&, first_new = director.next_serial()](const Object& old) {
            if (old.serial() >= first_new || dynamic_cast<const Class*>(&old) != nullptr) return false;
            replaced.push_back(old.name());
            return true;
        }});
    try {
        show_result(entry, execute(entry));
    } catch (const Error& error) {
        if (Tracked::changes() == changes) throw;
        // Half a scene is of no use: it could not be started again.
        const bool may_stay =
            error.kind == Error::Kind::interrupted && !visit_ && std::ssize(scenes) == scenes_before;
        (may_stay ? has_loose_changes_ : has_strayed_) = true;
        throw;
    }
    const bool is_look = is_query(entry.node) || is_question(entry) ||
                         (entry.node.kind == Syntax::call && entry.node[0].text != "print");
    if (is_look && entry.shows_result && Tracked::changes() == changes) return;

    entry.number = ++entries_typed_;
    entry.replaced = std::move(replaced);
    entry.scenes.assign(scenes.begin() + scenes_before, scenes.end());
    if (!entry.scenes.empty()) visit_.reset();
    const std::vector<Entry> parts = with_start_apart(std::move(entry));
    journal_.entries.insert(journal_.entries.begin() + static_cast<std::ptrdiff_t>(position), parts.begin(),
                            parts.end());
    applied_ += parts.size();
    if (visit_) visit_->entry += parts.size();
}

bool Workbench::undo() {
    std::vector<Entry>& entries = journal_.entries;
    const auto last = std::max_element(entries.begin(), entries.end(),
                                       [](const Entry& a, const Entry& b) { return a.number < b.number; });
    if (last == entries.end()) return false;
    if (visit_ &&
        (!last->scenes.empty() || last - entries.begin() + 1 != static_cast<std::ptrdiff_t>(visit_->entry)))
        visit_.reset();
    if (visit_) --visit_->entry;
    const std::uint64_t number = last->number;
    if (std::erase_if(entries, [&](const Entry& entry) { return entry.number == number; }) > 1)
        visit_.reset();
    restore_what_was_superseded_by(number);
    stray();
    return true;
}

Scene* Workbench::unstarted_scene(const std::string& name) {
    Scene* found = nullptr;
    for (Scene* scene : session_->director.kept<Scene>()) {
        if (name.empty() || scene->name() == name) found = scene;
    }
    return found;
}

/// Whoever loads a film, changes something and goes into the scene means the change for that scene.
std::size_t Workbench::take_along_late_changes(std::size_t start) {
    std::vector<Entry>& entries = journal_.entries;
    const auto from = entries.begin() + static_cast<std::ptrdiff_t>(start);
    const auto moved =
        std::stable_partition(from, entries.end(),
                              [&, number = from->number](const Entry& entry) {
                                  return entry.number > number && entry.shows_result && surely_changes(entry);
                              }) -
        from;
    if (moved == 0) return start;
    stray();
    notices_.note(Error(
        fmt::format("moved {} from after the scene's `start!` to before it", counted(moved, "statement"))));
    return start + moved;
}

Workbench::Visit Workbench::visit_to(const std::string& scene) {
    if (visit_ && (scene.empty() || scene == visit_->scene)) return *visit_;
    const std::vector<Entry>& entries = journal_.entries;
    reach(entries.size());
    if (const Scene* waiting = unstarted_scene(scene)) return {waiting->name(), entries.size(), 0};
    std::vector<std::string> names;
    for (std::size_t entry = entries.size(); entry-- > 0;) {
        for (std::size_t i = entries[entry].counts() ? entries[entry].scenes.size() : 0; i-- > 0;) {
            names.push_back(entries[entry].scenes[i]);
            if (!scene.empty() && names.back() != scene) continue;
            const bool is_newest = names.size() == 1 && unstarted_scene("") == nullptr;
            return {names.back(), is_newest ? take_along_late_changes(entry) : entry, i};
        }
    }
    if (!scene.empty())
        throw Error(fmt::format("there is no scene `{}`", scene)).hint(did_you_mean(scene, names));
    throw Error("there is no scene yet").hint("make one, as in `SCENE new: film cues= (a, b);`");
}

Scene& Workbench::enter(const Visit& visit) {
    reach(visit.entry);
    has_strayed_ = true;
    const Temporarily silence(output_.is_muted, true);
    Production& production = session_->production;
    if (visit.entry == journal_.entries.size()) {
        if (Scene* scene = unstarted_scene(visit.scene)) scene->begin();
    } else {
        production.scene_to_hold = production.scenes_started.size() + visit.scenes_skipped;
        try {
            execute(journal_.entries[visit.entry]);
        } catch (const Error&) {
            if (Scene::running() == nullptr) throw;
        }
    }
    if (Scene::running() == nullptr) throw Error("the scene is there no longer").hint("`.end` leaves it");
    return *Scene::running();
}

Scene& Workbench::go_to(Visit& visit, bool in_silence) {
    const bool can_go_on =
        std::exchange(is_held_, false) && has_reached(visit.seconds, Scene::running()->time());
    Scene& scene = can_go_on ? *Scene::running() : enter(visit);
    const Temporarily silence(output_.is_muted, in_silence || !can_go_on);
    const double fps = scene.frames_per_second();
    const double frame =
        std::round(std::min(visit.seconds, scene.last_frame_time().value_or(infinity)) * fps);
    session_->director.renew_steps();
    while (scene.frame() < frame) {
        if (scene.step()) continue;
        visit.seconds = (scene.frame() - 1) / fps;  // only now is its length known
        return go_to(visit, true);
    }
    visit.seconds = scene.time();
    is_held_ = true;
    return scene;
}

void Workbench::visit(double seconds, const std::string& scene) {
    Visit wanted = visit_to(scene);
    wanted.seconds = seconds;
    const double fps = go_to(wanted, true).frames_per_second();
    visit_ = wanted;
    if (wanted.seconds < seconds - 1 / fps)
        notices_.note(Error(fmt::format("the scene's last frame is at {:.6g} s, not {}", wanted.seconds,
                                        format_number(seconds))));
}

void Workbench::step(int frames) {
    if (!visit_) visit(0, "");
    Visit wanted = *visit_;
    const double fps = go_to(wanted, true).frames_per_second();
    wanted.seconds = std::max(wanted.seconds + frames / fps, 0.0);
    go_to(wanted, false);
    visit_ = wanted;
}

std::string Workbench::whereabouts() const {
    return visit_
               ? fmt::format("{} {:.4g} s", visit_->scene.empty() ? "scene" : visit_->scene, visit_->seconds)
               : "";
}

Shot Workbench::snapshot() {
    Director& director = session().director;
    if (visit_) return Scene::running()->snapshot();
    has_strayed_ = true;
    Scene* scene = unstarted_scene("");
    if (scene == nullptr) {
        // The look of the last scene, with nothing that would move.
        const std::vector<std::string>& started = session_->production.scenes_started;
        auto* last = dynamic_cast<Scene*>(
            director.globals[started.empty() ? "" : started.back()].value().as<Object>());
        scene = last != nullptr ? &static_cast<Scene&>(director.make(*last)) : &director.make<Scene>();
        scene->cues.set({});
        for (Slot<Action>* action : {&scene->script, &scene->start_actions, &scene->tick_actions})
            action->set({});
    }
    const Temporarily silence(output_.is_muted, true);
    scene->begin();
    return scene->snapshot();
}

Session& Workbench::shoot_everything() {
    start_afresh(true);
    replay_up_to(journal_.entries.size());
    has_strayed_ = true;
    const Temporarily silence(output_.is_muted, true);
    if (session_->production.reels.empty()) {
        Scene* scene = unstarted_scene("");
        (scene != nullptr ? *scene : session_->director.make<Scene>()).start();
    }
    warn_of_unused(session_->director);
    return *session_;
}

std::string Workbench::script(const std::string& path) {
    const bool has_loose_changes = has_loose_changes_;
    reach(journal_.entries.size());
    if (has_loose_changes)
        notices_.note(Error("the statement that was stopped is not in the script").in_file(path));
    if (!line_.options.definitions.empty())
        notices_.note(Error("give the script the same -D options").in_file(path));
    if (journal_.has_computed_file_name() && path.find('/') != std::string::npos)
        notices_.note(
            Error("file names that the script computes are now seen from its own folder").in_file(path));
    const Scene* scene = session_->production.scenes_started.empty() ? unstarted_scene("") : nullptr;
    return journal_.as_script(path) +
           (scene != nullptr && !scene->name().empty() ? scene->name() + " start!;\n" : "");
}

}  // namespace oscar
