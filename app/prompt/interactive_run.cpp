#include "app/prompt/interactive_run.hpp"

#include "base/notices.hpp"
#include "base/scoped_value.hpp"
#include "classes/classes.hpp"
#include "classes/scene/playback.hpp"
#include "classes/scene/scene.hpp"
#include "engine/moments.hpp"

namespace oscar::app {

namespace {

engine::RunOptions interactive_options(const FrontEndOptions& line) {
    engine::RunOptions options = line.run_options(ShotPolicy::skip);
    options.is_interactive = true;
    return options;
}

}  // namespace

InteractiveRun::InteractiveRun(const FrontEndOptions& line, Notices& notices, std::ostream& printed)
    : line_(line), notices_(notices), output_(printed), run_(output_, notices, interactive_options(line)) {
    run_.external_inputs().standard_input_use = "what is typed at the prompt";
    run_.director().on_file_named = [this](const SourceSpan& literal, const std::string& path) {
        transcript_.note_file(literal, path);
    };
}

void InteractiveRun::drop_partial_changes() {
    if (std::exchange(has_partial_changes_, false))
        notices_.note(Diagnostic("what the statement that was stopped had done so far is now undone"));
}

void InteractiveRun::restart(ShotPolicy shots) {
    drop_partial_changes();
    run_.reset({line_.overrides, shots});
    applied_ = 0;
    needs_replay_ = is_at_cursor_ = false;
}

Value InteractiveRun::execute(const Entry& entry) {
    if (!run_.is_playing()) return run_.execute(entry.statement());
    run_.director().renew_steps();
    return run_.evaluate(entry.statement());
}

void InteractiveRun::sync_to(std::size_t count) {
    if (needs_replay_ || applied_ > count) restart(ShotPolicy::skip);
    replay_up_to(count);
}

void InteractiveRun::replay_up_to(std::size_t count) {
    const ScopedValue silence(output_.is_muted, true);
    while (applied_ < count) {
        Entry& entry = transcript_.entries[applied_++];
        try {
            if (entry.is_active()) execute(entry);
        } catch (const Error& error) {
            needs_replay_ = true;
            if (error.kind == Error::Kind::interrupted) throw;
            notices_.warn(Diagnostic(error).hint(
                "this earlier statement works no longer; `.save` keeps it as a comment"));
            entry.has_failed = true;
            restart(run_.settings().shots);
        }
    }
}

engine::Run& InteractiveRun::updated_run() {
    if (cursor_) {
        go_to(*cursor_, true);
    } else {
        sync_to(transcript_.entries.size());
    }
    return run_;
}

void InteractiveRun::show_result(const Entry& entry, const Value& result) {
    if (const std::string answer = format_result(entry, result); !answer.empty()) output_.print(answer);
}

void InteractiveRun::run(Entry entry) {
    if (cursor_ && is_question(entry)) return ask(entry);
    if (cursor_ && !is_mutation(entry) && try_read_only(entry)) return;
    // A scene that is made again takes the first one's place in the film.
    const std::string name = name_made_by(entry);
    for (Entry& earlier : transcript_.entries) {
        if (name.empty() || !earlier.is_active() || earlier.scenes != std::vector{name} ||
            !ends_in_start(earlier.node))
            continue;
        earlier.superseded_by = entries_typed_ + 1;
        cursor_.reset();
        invalidate();
    }
    try {
        execute_and_record(std::move(entry), cursor_ ? cursor_->entry : transcript_.entries.size());
    } catch (const Error&) {
        restore_what_was_superseded_by(entries_typed_ + 1);
        throw;
    }
}

void InteractiveRun::restore_what_was_superseded_by(std::uint64_t number) {
    for (Entry& entry : transcript_.entries) {
        if (entry.superseded_by != number) continue;
        entry.superseded_by = 0;
        invalidate();
    }
}

void InteractiveRun::ask(const Entry& entry) {
    updated_run();
    struct InvalidateOnChange {
        InteractiveRun& owner;
        std::uint64_t changes = Director::current().execution.changes;
        ~InvalidateOnChange() {
            if (Director::current().execution.changes != changes) owner.invalidate();
        }
    } const guard{*this};
    show_result(entry, execute(entry));
}

bool InteractiveRun::try_read_only(const Entry& entry) {
    std::optional<Error> failure;
    try {
        updated_run();
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        failure = error;  // the statement may be what mends the scene
        sync_to(cursor_->entry);
    }
    const std::uint64_t changes = Director::current().execution.changes;
    try {
        const ScopedValue silence(output_.is_muted, true);
        const ScopedValue shut(run_.external_inputs().is_disabled, true);
        execute(entry);
    } catch (const Error& error) {
        if (error.kind == Error::Kind::not_run) SlotBase::note_change();
        if (Director::current().execution.changes != changes) invalidate();
        if (Director::current().execution.changes == changes || error.kind == Error::Kind::interrupted) throw;
    }
    if (Director::current().execution.changes != changes) {
        invalidate();
        return false;
    }
    if (failure) throw std::move(*failure);
    show_result(entry, execute(entry));
    return true;
}

void InteractiveRun::execute_and_record(Entry entry, std::size_t position) {
    sync_to(position);
    const std::vector<std::string>& scenes = run_.playback().scenes_started;
    const auto scenes_before = std::ssize(scenes);
    const std::uint64_t changes = run_.playing_director().execution.changes;
    engine::Statement statement = entry.statement();
    statement.may_replace = true;
    try {
        show_result(entry, run_.execute(std::move(statement)));
    } catch (const Error& error) {
        if (Director::current().execution.changes == changes) throw;
        // Half a scene is of no use: it could not be started again.
        const bool may_stay =
            error.kind == Error::Kind::interrupted && !cursor_ && std::ssize(scenes) == scenes_before;
        has_partial_changes_ = has_partial_changes_ || may_stay;
        needs_replay_ = needs_replay_ || !may_stay;
        throw;
    }
    const bool is_read_only = is_query(entry.node) || is_question(entry) ||
                              (entry.node.kind == parser::Syntax::call && entry.node[0].text != "print");
    if (is_read_only && entry.shows_result && Director::current().execution.changes == changes) return;

    entry.number = ++entries_typed_;
    entry.replaced = run_.replaced_names();
    entry.scenes.assign(scenes.begin() + scenes_before, scenes.end());
    if (!entry.scenes.empty()) cursor_.reset();
    const std::vector<Entry> parts = split_off_start(std::move(entry));
    transcript_.entries.insert(transcript_.entries.begin() + static_cast<std::ptrdiff_t>(position),
                               parts.begin(), parts.end());
    applied_ += parts.size();
    if (cursor_) cursor_->entry += parts.size();
}

bool InteractiveRun::undo() {
    std::vector<Entry>& entries = transcript_.entries;
    const auto last = std::max_element(entries.begin(), entries.end(),
                                       [](const Entry& a, const Entry& b) { return a.number < b.number; });
    if (last == entries.end()) return false;
    if (cursor_ &&
        (!last->scenes.empty() || last - entries.begin() + 1 != static_cast<std::ptrdiff_t>(cursor_->entry)))
        cursor_.reset();
    if (cursor_) --cursor_->entry;
    const std::uint64_t number = last->number;
    if (std::erase_if(entries, [&](const Entry& entry) { return entry.number == number; }) > 1)
        cursor_.reset();
    restore_what_was_superseded_by(number);
    invalidate();
    return true;
}

engine::Run& InteractiveRun::shoot_everything() {
    restart(ShotPolicy::keep);
    replay_up_to(transcript_.entries.size());
    needs_replay_ = true;
    const ScopedValue silence(output_.is_muted, true);
    if (!run_.results().has_film())
        run_.execute({.kind = engine::Statement::Kind::scene_start, .makes_scene = true});
    classes::warn_of_unused(run_.director());
    engine::evaluate_moments(run_);
    return run_;
}

std::string InteractiveRun::script(const std::string& path) {
    const bool has_partial_changes = has_partial_changes_;
    sync_to(transcript_.entries.size());
    if (has_partial_changes)
        notices_.note(Diagnostic("the statement that was stopped is not in the script").in_file(path));
    if (!line_.options.definitions.empty())
        notices_.note(Diagnostic("give the script the same -D options").in_file(path));
    if (transcript_.has_computed_file_name() && path.find('/') != std::string::npos)
        notices_.note(
            Diagnostic("file names that the script computes are now seen from its own folder").in_file(path));
    const classes::Scene* scene = run_.playback().scenes_started.empty() ? run_.unstarted_scene("") : nullptr;
    return transcript_.as_script(path) +
           (scene != nullptr && !scene->name().empty() ? scene->name() + " start!;\n" : "");
}

}  // namespace oscar::app
