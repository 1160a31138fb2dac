#include "app/prompt/workbench.hpp"

#include "base/notices.hpp"
#include "base/temporarily.hpp"
#include "classes/classes.hpp"
#include "classes/scene/scene.hpp"
#include "classes/scene/playback.hpp"

namespace oscar {

namespace {

RunOptions interactive_options(const FrontEndOptions& line) {
    RunOptions options = line.run_options(ShotPolicy::skip);
    options.is_interactive = true;
    return options;
}

}  // namespace

Workbench::Workbench(const FrontEndOptions& line, Notices& notices, std::ostream& printed)
    : line_(line), notices_(notices), output_(printed), run_(output_, notices, interactive_options(line)) {
    run_.outside().standard_input_holds = "what is typed at the prompt";
    run_.director().on_file_named = [this](const Place& literal, const std::string& path) {
        journal_.note_file(literal, path);
    };
}

void Workbench::drop_loose_changes() {
    if (std::exchange(has_loose_changes_, false))
        notices_.note(Diagnostic("what the statement that was stopped had done so far is now undone"));
}

void Workbench::start_afresh(ShotPolicy shots) {
    drop_loose_changes();
    run_.reset({line_.overrides, shots});
    applied_ = 0;
    has_strayed_ = is_held_ = false;
}

Value Workbench::execute(const Entry& entry) {
    if (!run_.is_playing()) return run_.execute(entry.statement());
    run_.director().renew_steps();
    return run_.evaluate(entry.statement());
}

void Workbench::reach(std::size_t count) {
    if (has_strayed_ || applied_ > count) start_afresh(ShotPolicy::skip);
    replay_up_to(count);
}

void Workbench::replay_up_to(std::size_t count) {
    const Temporarily silence(output_.is_muted, true);
    while (applied_ < count) {
        Entry& entry = journal_.entries[applied_++];
        try {
            if (entry.counts()) execute(entry);
        } catch (const Error& error) {
            has_strayed_ = true;
            if (error.kind == Error::Kind::interrupted) throw;
            notices_.warn(Diagnostic(error).hint(
                "this earlier statement works no longer; `.save` keeps it as a comment"));
            entry.has_failed = true;
            start_afresh(run_.settings().shots);
        }
    }
}

Run& Workbench::updated_run() {
    if (visit_) {
        go_to(*visit_, true);
    } else {
        reach(journal_.entries.size());
    }
    return run_;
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
    updated_run();
    struct Afterwards {
        Workbench& bench;
        std::uint64_t changes = Director::current().execution.changes;
        ~Afterwards() {
            if (Director::current().execution.changes != changes) bench.stray();
        }
    } const afterwards{*this};
    show_result(entry, execute(entry));
}

bool Workbench::try_as_look(const Entry& entry) {
    std::optional<Error> failure;
    try {
        updated_run();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        failure = error;  // the statement may be what mends the scene
        reach(visit_->entry);
    }
    const std::uint64_t changes = Director::current().execution.changes;
    try {
        const Temporarily silence(output_.is_muted, true);
        const Temporarily shut(run_.outside().is_shut, true);
        execute(entry);
    } catch (const Error& error) {
        if (error.kind == Error::Kind::not_run) Tracked::note_change();
        if (Director::current().execution.changes != changes) stray();
        if (Director::current().execution.changes == changes || error.kind == Error::Kind::interrupted) throw;
    }
    if (Director::current().execution.changes != changes) {
        stray();
        return false;
    }
    if (failure) throw std::move(*failure);
    show_result(entry, execute(entry));
    return true;
}

void Workbench::perform(Entry entry, std::size_t position) {
    reach(position);
    const std::vector<std::string>& scenes = run_.playback().scenes_started;
    const auto scenes_before = std::ssize(scenes);
    const std::uint64_t changes = run_.playing_director().execution.changes;
    Statement statement = entry.statement();
    statement.may_replace = true;
    try {
        show_result(entry, run_.execute(std::move(statement)));
    } catch (const Error& error) {
        if (Director::current().execution.changes == changes) throw;
        // Half a scene is of no use: it could not be started again.
        const bool may_stay =
            error.kind == Error::Kind::interrupted && !visit_ && std::ssize(scenes) == scenes_before;
        has_loose_changes_ = has_loose_changes_ || may_stay;
        has_strayed_ = has_strayed_ || !may_stay;
        throw;
    }
    const bool is_look = is_query(entry.node) || is_question(entry) ||
                         (entry.node.kind == Syntax::call && entry.node[0].text != "print");
    if (is_look && entry.shows_result && Director::current().execution.changes == changes) return;

    entry.number = ++entries_typed_;
    entry.replaced = run_.replaced_names();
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

Run& Workbench::shoot_everything() {
    start_afresh(ShotPolicy::keep);
    replay_up_to(journal_.entries.size());
    has_strayed_ = true;
    const Temporarily silence(output_.is_muted, true);
    if (!run_.results().has_film()) {
        if (run_.unstarted_scene("") == nullptr) run_.director().make<Scene>();
        run_.execute(Statement::start_of(""));
    }
    warn_of_unused(run_.director());
    return run_;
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
    const Scene* scene = run_.playback().scenes_started.empty() ? run_.unstarted_scene("") : nullptr;
    return journal_.as_script(path) +
           (scene != nullptr && !scene->name().empty() ? scene->name() + " start!;\n" : "");
}

}  // namespace oscar
