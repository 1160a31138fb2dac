#include "app/prompt/workbench.hpp"

#include "base/notices.hpp"
#include "base/temporarily.hpp"
#include "classes/classes.hpp"
#include "classes/scene/scene.hpp"
#include "director/class.hpp"
#include "director/compiler.hpp"

namespace oscar {

Workbench::Workbench(const CommandLine& line, Notices& notices, std::ostream& printed)
    : line_(line), notices_(notices), output_(printed) {
    outside_->standard_input_holds = "what is typed at the prompt";
    start_afresh(false);
}

void Workbench::start_afresh(bool makes_film) {
    if (std::exchange(has_loose_changes_, false))
        notices_.note(Diagnostic("what the statement that was stopped had done so far is now undone"));
    session_.reset();  // a thread has one director at a time
    session_ = std::make_unique<Session>(output_, notices_, line_.options, line_.cache_folder, outside_);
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
    session_->pieces_run.emplace_back([entry](Director& other) { execute_in(other, entry); });
    try {
        return execute_in(session_->director, entry);
    } catch (const Error&) {
        session_->pieces_run.pop_back();
        throw;
    }
}

Value Workbench::execute_in(Director& director, const Entry& entry) {
    director.renew_steps();
    for (const std::string& name : entry.replaced) {
        const Global& old = director.globals[name];
        if (old.kind == Global::Kind::object) director.retire(*old.value().as<Object>());
    }
    return carry_out(director, entry);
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
    if (const std::string answer = answer_to(entry, result); !answer.empty()) output_.print(answer);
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
        const Temporarily no_programs(outside_->is_shut, true);
        const Temporarily no_commands(session_->director.run_command,
                                      {[](const std::string&, const std::string&) -> ChildResult {
                                          throw Error("a command is a change", Error::Kind::halted);
                                      }});
        execute(entry);
    } catch (const Error& error) {
        if (error.kind == Error::Kind::not_run) Tracked::note_change();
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

Session& Workbench::shoot_everything() {
    start_afresh(true);
    replay_up_to(journal_.entries.size());
    has_strayed_ = true;
    const Temporarily silence(output_.is_muted, true);
    if (!session_->production.has_film()) {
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
        notices_.note(Diagnostic("the statement that was stopped is not in the script").in_file(path));
    if (!line_.options.definitions.empty())
        notices_.note(Diagnostic("give the script the same -D options").in_file(path));
    if (journal_.has_computed_file_name() && path.find('/') != std::string::npos)
        notices_.note(
            Diagnostic("file names that the script computes are now seen from its own folder").in_file(path));
    const Scene* scene = session_->production.scenes_started.empty() ? unstarted_scene("") : nullptr;
    return journal_.as_script(path) +
           (scene != nullptr && !scene->name().empty() ? scene->name() + " start!;\n" : "");
}

}  // namespace oscar
