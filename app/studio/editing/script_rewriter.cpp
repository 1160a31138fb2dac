// Setting slots and variables. Keys and cameras have files of their own.
#include "app/studio/editing/script_rewriter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/studio/editing/object_ids.hpp"
#include "base/text.hpp"
#include "classes/scene/scene.hpp"
#include "director/causes.hpp"
#include "director/class.hpp"
#include "director/director.hpp"
#include "director/interpreter.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

namespace {

std::size_t count_objects(const Object& like, const std::function<bool(Object&)>& counts) {
    return std::ranges::count_if(like.director().live_objects(like.type()),
                                 [&](Object* other) { return counts(*other); });
}

std::size_t count_made_with(const Object& object) {
    return count_objects(object, [&](const Object& other) {
        return other.made_at().source == object.made_at().source &&
               other.made_at().bytes.begin == object.made_at().bytes.begin;
    });
}

bool is_action(const parser::Node* node) {
    return node->kind == parser::Syntax::block;
}

}  // namespace

const SlotInfo* slot_named(const Object& object, const std::string& name) {
    const Member* member = object.type().find(object.director().symbols.intern(name));
    return member != nullptr ? member->slot : nullptr;
}

std::optional<std::string> to_literal(const Value& value, int digits) {
    if (value.is_number()) {
        // Large numbers keep their decimals, since they may be positions far from the origin.
        const int more = std::abs(value.number()) >= 1000 ? 3 : 0;
        return std::isfinite(value.number())
                   ? std::optional(fmt::format("{:.{}g}", value.number() + 0.0, std::min(digits + more, 10)))
                   : std::nullopt;
    }
    if (value.is(Type::text)) return quote(to_text(value));
    if (const auto* object = value.as<Object>())
        return object->name().empty() ? std::nullopt : std::optional(object->name());
    const auto* list = value.as<List>();
    if (list == nullptr)
        return value.is_nil() || value.is(Type::boolean) ? std::optional(to_text(value)) : std::nullopt;
    std::vector<std::string> items;
    for (const Value& item : list->items) {
        std::optional<std::string> text = to_literal(item, digits);
        if (!text) return std::nullopt;
        items.push_back(std::move(*text));
    }
    return "(" + joined(items) + (items.size() == 1 ? ",)" : ")");
}

std::string driver_of(Object& object, const SlotInfo& slot) {
    const SlotBase& storage = slot.storage(object);
    if (storage.is_bound()) return "a rule";
    const std::string driver = storage.is_set() ? object.director().causes()[storage.cause()].originator : "";
    return driver.find(" WORLD") != std::string::npos ? "physics" : driver;
}

ScriptRewriter::ScriptRewriter(const std::shared_ptr<const Source>& script, double scene_length)
    : director_(Director::current()),
      editor_(script),
      start_(editor_.statement_of(director_.interpreter().outermost_span())),
      scene_length_(scene_length) {}

std::vector<MessageRun> ScriptRewriter::runs_to(const Object& object) const {
    std::vector<MessageRun> runs;
    const std::optional<MessageRun> making =
        object.is_script_made ? editor_.run_after_new(object.made_at()) : std::nullopt;
    const std::string name = name_in_script(object);
    if (making && (name.empty() || count_made_with(object) == 1)) runs.push_back(*making);
    if (name.empty()) return runs;
    const parser::Node* made_in = editor_.statement_of(object.made_at());
    for (const MessageRun& run : editor_.runs_to(name, start_)) {
        if (made_in == nullptr || run.statement > made_in) runs.push_back(run);
    }
    return runs;
}

std::string ScriptRewriter::free_name(const std::string& stem) const {
    // Check the text as well as the globals, since the script may define the name later.
    std::string name = stem;
    for (int number = 2; editor_.count_mentions(name) > 0 || director_.globals[name].is_known(); ++number)
        name = fmt::format("{}{}", stem, number);
    return name;
}

void ScriptRewriter::add_statement(const std::string& text) {
    editor_.add_statement(start_, text);
}

void ScriptRewriter::set_variable(const std::string& name, const std::string& value) {
    if (director_.options.definitions.contains(name))
        throw Error(fmt::format("`{}` has its value from -D", name));
    const parser::Node* literal = editor_.literal_of(name);
    if (literal == nullptr)
        throw Error(fmt::format("`{}` is worked out by the script, and has no plain value to change", name))
            .at(director_.globals[name].made_at);
    editor_.replace(*literal, value);
}

void ScriptRewriter::replace_value(const parser::Node& argument, const std::string& value,
                                   const std::string& present) {
    const auto source = std::make_shared<Source>(Source{"<value>", value});
    const parser::Node wanted = parser::parse_expression(source);
    const parser::Node before = present.empty()
                                    ? parser::Node()
                                    : parser::parse_expression(std::make_shared<Source>(Source{"", present}));
    const auto is_alike = [&](const parser::Node& other) {
        return other.kind == parser::Syntax::list && other.children.size() == argument.children.size();
    };
    if (is_alike(argument) && is_alike(wanted) && is_alike(before)) {
        for (std::size_t i = 0; i < wanted.children.size(); ++i) {
            if (!(wanted[i] == before[i]))
                replace_value(argument[i], SourceSpan{source, wanted[i].span}.spelling());
        }
        return;
    }
    // If the argument is a variable that is used nowhere else, edit its `let` instead.
    const bool is_variable = argument.kind == parser::Syntax::name &&
                             editor_.literal_of(argument.text) != nullptr && !editor_.may_be_local(argument);
    if (is_variable && is_literal(wanted) && editor_.count_mentions(argument.text) == 2)
        return set_variable(argument.text, value);
    if (!is_literal(argument))
        remarks.push_back(fmt::format("this takes the place of `{:.60}`{}", editor_.spelling(argument),
                                      is_variable ? ", which is under Variables" : ""));
    editor_.replace(argument, value);
}

void ScriptRewriter::set_in_run(Object& object, const SlotInfo& slot, const MessageRun& run,
                                const std::string& message) {
    std::vector<const parser::Node*> overridden;
    for (std::size_t i = run.first; i < run.end; ++i) {
        const parser::Node& old = (*run.statement)[i];
        const SlotInfo* other = old[0].children.empty() ? nullptr : slot_named(object, old[0][0].text);
        const bool is_same = other != nullptr && &other->storage(object) == &slot.storage(object) &&
                             !(other->read(object).is(Type::object) && old[0].children.size() > 1);
        if (is_same && old.text != "~" && changes_slot(suffix_of(old.text[0])) && is_literal(old[1]))
            overridden.push_back(&old);
    }
    const bool is_last = !overridden.empty() && overridden.back() == &(*run.statement)[run.end - 1];
    if (is_last) {
        editor_.replace(*overridden.back(), message);
        overridden.pop_back();
    } else {
        editor_.add_message(run, message);
    }
    if (!overridden.empty()) editor_.remove_messages(run, overridden);
}

void ScriptRewriter::add_setting(Object& object, const std::string& message, bool needs_own_statement) {
    const std::vector<MessageRun> runs = runs_to(object);
    if (!runs.empty() && (!needs_own_statement || runs.back().statement == start_))
        return editor_.add_message(runs.back(), message);
    if (classes::Scene* scene = classes::Scene::running();
        scene != nullptr && scene->world().get() == &object)
        return add_setting(*scene, "world." + message, false);
    if (name_in_script(object).empty())
        throw Error(object.description() + " cannot be changed here, since the script has no name for it")
            .at(object.made_at())
            .hint(object.is_script_made ? "make it with `new: name`" : "give it one with `let`");
    add_statement(name_in_script(object) + " " + message + ";");
}

void ScriptRewriter::set(Object& object, const SlotInfo& slot, const std::string& value) {
    if (classes::Cue* keys = keys_of(object, slot))
        return add_to_keys(*keys, value, to_literal(slot.read(object)).value_or(""));
    const SlotBase& storage = slot.storage(object);
    const Causes::Record& cause = director_.causes()[storage.is_set() ? storage.cause() : unknown_cause];
    const std::string what = fmt::format("`{}` of {}", slot.name, object.description());
    if (const std::string driver = driver_of(object, slot); !driver.empty()) {
        throw Error(fmt::format("{} is set by {} as the film runs", what, driver))
            .at(storage.is_bound() ? object.made_at() : cause.span)
            .hint(storage.is_bound()
                      ? "change what it follows"
                      : (driver == "physics" ? "a body is placed at the start of its scene"
                                             : "change that, or go to a time before it begins"));
    }

    const std::vector<const parser::Node*> path = editor_.path_to(cause.span);
    const auto last_message = std::find_if(path.rbegin(), path.rend(), [](const parser::Node* node) {
        return node->kind == parser::Syntax::message;
    });
    const parser::Node* message = last_message != path.rend() ? *last_message : nullptr;
    const bool is_scene_start =
        message != nullptr && message->text == "!" && parser::is_named(*message, "start");
    const Symbol set_name = cause.message.rest.empty() ? cause.message.name : cause.message.rest.back();
    const bool is_setter = message != nullptr && message->text == "=" &&
                           slot_named(object, director_.symbols.name(set_name == symbol::main_slot
                                                                         ? object.type().traits.main_slot
                                                                         : set_name)) == &slot;
    if (std::ranges::any_of(path, is_action) && !(is_setter && is_literal((*message)[1])))
        throw Error(what + " is worked out by this action").at(cause.span);

    const std::vector<MessageRun> runs = runs_to(object);
    const bool is_own = std::ranges::any_of(runs, [&](const MessageRun& run) { return run.holds(message); });
    const bool has_name = !name_in_script(object).empty();
    const std::size_t sharing_objects =
        is_own || !is_setter
            ? (has_name || !object.is_script_made ? 1 : count_made_with(object))
            : count_objects(object, [&](Object& other) {
                  return slot.storage(other).is_set() && slot.storage(other).cause() == storage.cause();
              });
    if (sharing_objects > 1 && !has_name) {
        if (slot.name == "position" ||
            (is_setter && !is_literal((*message)[1]) && editor_.may_be_local((*message)[1])))
            throw Error(fmt::format("one line gives several objects their `{}`, so none can be changed alone",
                                    slot.name))
                .at(is_setter ? cause.span : object.made_at());
        remarks.emplace_back("this changes all the objects that the line is for");
    }
    const std::string present = to_literal(slot.read(object)).value_or("");
    // A copy has its slots from statements that came before it.
    const parser::Node* made_in = editor_.statement_of(object.made_at());
    const bool is_from_prototype =
        !path.empty() && made_in != nullptr && path[0] < made_in && !std::ranges::any_of(path, is_action);
    // A class's own default, or a function's, is not this object's to change.
    const bool is_general = !path.empty() && (path[0]->kind == parser::Syntax::class_definition ||
                                              path[0]->kind == parser::Syntax::function);
    if (is_setter && (is_own || (!is_general && (sharing_objects == 1 || !has_name) && !is_from_prototype)))
        return replace_value((*message)[1], value, present);

    if (!cause.span.source || is_scene_start) {
        for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
            if (const auto setters = run->messages(slot.name, '='); !setters.empty())
                return replace_value((*setters.back())[1], value);
        }
    }
    // What was set after the object's own statements must be set again after that.
    const parser::Node* caused_in = is_scene_start || is_general ? nullptr : editor_.statement_of(cause.span);
    const bool comes_later = !is_own && !runs.empty() && caused_in != nullptr &&
                             caused_in->span.begin >= runs.back().statement->span.end;
    const bool may_come_later =
        is_general && path[0]->kind == parser::Syntax::function && has_name && !is_own;
    if (is_own && runs.back().holds(message))
        return set_in_run(object, slot, runs.back(), slot.name + "= " + value);
    add_setting(object, slot.name + "= " + value, comes_later || may_come_later);
}

}  // namespace oscar::app
