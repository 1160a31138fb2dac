// Requests that run script code: the console line, and the script's own buttons, keys and pointer.
#include <algorithm>

#include "app/common/statement_reader.hpp"
#include "app/studio/controller.hpp"
#include "app/studio/editing/object_ids.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "classes/cast/actor.hpp"
#include "classes/controls/controls.hpp"
#include "classes/controls/keymap.hpp"
#include "classes/controls/picking.hpp"
#include "director/output.hpp"

namespace oscar::app {

namespace {

/// The assignments in `name slot= value slot= value`, which can be edited in place. Empty for other
/// statements.
std::vector<Assignment> settings_in(const Entry& entry) {
    const parser::Node& node = entry.node;
    const Object* object = node.kind == parser::Syntax::send && node[0].kind == parser::Syntax::name
                               ? object_with_id(node[0].text)
                               : nullptr;
    std::vector<Assignment> settings;
    for (std::size_t i = 1; object != nullptr && i < node.children.size(); ++i) {
        const parser::Node& message = node[i];
        const bool is_plain =
            message.text == "=" && message[0].children.size() == 1 && is_literal(message[1]);
        if (!is_plain || slot_named(*object, message[0][0].text) == nullptr) return {};
        settings.push_back(
            {node[0].text, message[0][0].text, SourceSpan{entry.source, message[1].span}.spelling()});
    }
    return settings;
}

/// Whether a statement only gives slots or variables literal values.
bool only_sets(const parser::Node& statement) {
    const auto sets = [](const parser::Node& message) {
        return message.text != "~" && changes_slot(suffix_of(message.text[0])) && is_literal(message[1]);
    };
    return statement.kind == parser::Syntax::send &&
           std::all_of(statement.children.begin() + 1, statement.children.end(), sets);
}

/// While this exists, printed text goes to the log, and shell commands are refused.
class ScriptSandbox {
public:
    explicit ScriptSandbox(MessageBus& bus)
        : printing_(Director::current().output().intercept, {[&bus](const std::string& text) {
                        bus.log("printed", text);
                        return true;
                    }}),
          no_commands_(Director::current().run_command,
                       {[](const std::string&, const std::string&) -> ChildResult {
                           throw Error("the studio runs only the commands that a run of the script comes to");
                       }}) {}

private:
    ScopedValue<std::function<bool(const std::string&)>> printing_;
    ScopedValue<decltype(Director::run_command)> no_commands_;
};

}  // namespace

void Controller::run_console_entry(const Entry& entry, bool is_alone,
                                   std::vector<std::function<void(ScriptRewriter&)>>& changes) {
    for (const Assignment& setting : settings_in(entry))
        changes.emplace_back([this, setting](ScriptRewriter& rewriter) { assign(rewriter, setting); });
    if (!settings_in(entry).empty()) return;
    if (entry.node.kind == parser::Syntax::directive && entry.node.text != "<")
        throw Error("a command or a redirection belongs in the script itself");
    // What follows a change may need it, and so cannot be tried here.
    const bool defines =
        !name_made_by(entry).empty() || (entry.node.kind != parser::Syntax::send && is_mutation(entry));
    if (changes.empty() && !defines) {
        const std::uint64_t before = Director::current().execution.changes;
        const ScriptSandbox sandbox(bus_);
        std::string answer;
        must_restart_preview_ = true;
        FoundChanges found =
            find_changes([&] { answer = format_result(entry, preview_run_->evaluate(entry.statement())); });
        must_restart_preview_ = Director::current().execution.changes != before;
        if (!answer.empty()) bus_.log("printed", answer);
        if (!must_restart_preview_ || is_question(entry) ||
            (!answer.empty() && found.assignments.empty() && !found.has_others))
            return;
        if (is_alone && only_sets(entry.node) && !found.has_others)
            return void(found_changes_ = {std::move(found), true});
    }
    const std::string text =
        entry.before + std::string(trimmed(SourceSpan{entry.source, entry.span}.spelling())) + entry.after;
    changes.emplace_back([text](ScriptRewriter& rewriter) { rewriter.add_statement(text); });
}

void Controller::run_console_line(const Json& request) {
    const std::string typed = request.at("text");
    bus_.log("typed", typed);
    StatementReader reader("<console>");
    for (std::string_view rest = typed; !rest.empty();) reader.add_line(std::string(take_line(rest)), true);
    reader.flush();
    std::vector<std::function<void(ScriptRewriter&)>> changes;
    for (StatementReader::Item& item : reader.ready) {
        if (item.error) throw std::move(*item.error);
        for (const Entry& entry : item.entries)
            run_console_entry(entry, reader.ready.size() == 1 && item.entries.size() == 1, changes);
    }
    if (changes.empty()) return;
    edit(true, [&](ScriptRewriter& rewriter) {
        for (const auto& change : changes) change(rewriter);
    });
}

void Controller::run_script_action(const Json& request) {
    Director& director = Director::current();
    const bool is_done = request.value("done", true);
    classes::KeymapInput input{.key = request.value("key", "")};
    if (const auto hit =
            request.contains("at") ? classes::pick(view(), pair_in(request, "at")) : std::nullopt)
        input.click = hit->point;
    if (request.contains("by")) input.drag = pair_in(request, "by");
    const auto run_keymaps = [&] {
        if (classes::Keymap::send(director, request.value("mode", ""), object_with_id(selection_), input) ==
            classes::Keymap::Outcome::no_receiver)
            throw Error("select an object for this first");
    };
    auto* panel = dynamic_cast<classes::Controls*>(object_with_id(request.value("id", "")));
    must_restart_preview_ = true;
    const ScriptSandbox sandbox(bus_);
    FoundChanges found = find_changes([&] {
        if (panel != nullptr) {
            Action(panel->rows.at(request.at("row")).action).run(*panel, "a button");
        } else {
            run_keymaps();
        }
    });
    // The changes are written from a fresh preview run, whose slots still record where the script set them.
    found_changes_ = {std::move(found), is_done};
}

void Controller::write_found_changes() {
    const auto found = std::exchange(found_changes_, {});
    if (!found) return;
    const ScopedValue timing(handling_since_, std::optional(Clock::now()));
    try {
        if (found->first.has_others)
            bus_.announce("note",
                          "only plain values of slots and variables are written to the script, so the "
                          "rest of this is lost");
        edit(found->second, [&](ScriptRewriter& rewriter) {
            for (const Assignment& assignment : found->first.assignments) assign(rewriter, assignment);
        });
    } catch (const Error& error) {
        if (error.kind == Error::Kind::interrupted) throw;
        bus_.announce(error);
    }
}

}  // namespace oscar::app
