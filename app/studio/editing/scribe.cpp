// Setting slots and variables. Keys and cameras have files of their own.
#include "app/studio/editing/scribe.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "director/director.hpp"
#include "director/interpreter/interpreter.hpp"
#include "director/objects/causes.hpp"
#include "director/objects/class.hpp"
#include "parser/parser.hpp"
#include "parser/spelling.hpp"

namespace oscar {

namespace {

std::size_t count_objects(const Object& like, const std::function<bool(Object&)>& counts) {
    return std::ranges::count_if(like.director().living(like.type()),
                                 [&](Object* other) { return counts(*other); });
}

std::size_t count_made_with(const Object& object) {
    return count_objects(object, [&](const Object& other) {
        return other.made_at().source == object.made_at().source &&
               other.made_at().span.begin == object.made_at().span.begin;
    });
}

bool is_action(const Node* node) {
    return node->kind == Syntax::block;
}

}  // namespace

const SlotInfo* slot_named(const Object& object, const std::string& name) {
    const Member* member = object.type().find(object.director().symbols.intern(name));
    return member != nullptr ? member->slot : nullptr;
}

std::optional<std::string> spell_literal(const Value& value) {
    if (value.is_number())
        return std::isfinite(value.number()) ? std::optional(to_text(value)) : std::nullopt;
    if (value.is(Type::text)) return quote(to_text(value));
    if (const auto* object = value.as<Object>())
        return object->name().empty() ? std::nullopt : std::optional(object->name());
    const auto* list = value.as<List>();
    if (list == nullptr)
        return value.is_nil() || value.is(Type::boolean) ? std::optional(to_text(value)) : std::nullopt;
    std::vector<std::string> items;
    for (const Value& item : list->items) {
        std::optional<std::string> text = spell_literal(item);
        if (!text) return std::nullopt;
        items.push_back(std::move(*text));
    }
    return "(" + joined(items) + (items.size() == 1 ? ",)" : ")");
}

std::string driver_of(Object& object, const SlotInfo& slot) {
    const Tracked& home = slot.home(object);
    if (home.is_bound()) return "a rule";
    return home.is_set() ? object.director().causes()[home.cause()].doer : "";
}

Scribe::Scribe(const std::shared_ptr<const Source>& script, double scene_length)
    : director_(Director::current()),
      editor_(script),
      start_(editor_.statement_of(director_.interpreter().outermost_place())),
      scene_length_(scene_length) {}

std::vector<MessageRun> Scribe::runs_to(const Object& object) const {
    std::vector<MessageRun> runs;
    const std::optional<MessageRun> making =
        object.is_script_made ? editor_.run_after_new(object.made_at()) : std::nullopt;
    if (making && (object.name().empty() || count_made_with(object) == 1)) runs.push_back(*making);
    if (object.name().empty()) return runs;
    const Node* made_in = editor_.statement_of(object.made_at());
    for (const MessageRun& run : editor_.runs_to(object.name(), start_)) {
        if (made_in == nullptr || run.statement > made_in) runs.push_back(run);
    }
    return runs;
}

std::string Scribe::free_name(const std::string& stem) const {
    // The script may make it later.
    std::string name = stem;
    const std::string text = editor_.spelling(editor_.tree());
    const auto is_taken = [&] {
        for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
            if (word_length(std::string_view(text).substr(at)) == name.size() &&
                (at == 0 || word_length(std::string_view(text).substr(at - 1)) == 0))
                return true;
        }
        return director_.globals[name].is_known();
    };
    for (int number = 2; is_taken(); ++number) name = fmt::format("{}{}", stem, number);
    return name;
}

void Scribe::add_statement(const std::string& text) {
    editor_.add_statement(start_, text);
}

void Scribe::set_variable(const std::string& name, const std::string& value) {
    if (director_.options.definitions.contains(name))
        throw Error(fmt::format("`{}` has its value from -D", name));
    const Node* literal = editor_.literal_of(name);
    if (literal == nullptr)
        throw Error(fmt::format("`{}` is worked out by the script, and has no plain value to change", name))
            .at(director_.globals[name].made_at);
    editor_.replace(*literal, value);
}

void Scribe::replace_value(const Node& argument, const std::string& value) {
    // Whoever gives a number a name wants it kept in one place.
    const bool is_variable = argument.kind == Syntax::name && editor_.literal_of(argument.text) != nullptr &&
                             !editor_.may_be_local(argument);
    if (is_variable && is_literal(parse_expression(std::make_shared<Source>(Source{"", value})))) {
        remarks.push_back(fmt::format("this changes `let {}`, and so all that uses it", argument.text));
        return set_variable(argument.text, value);
    }
    if (!is_literal(argument))
        remarks.push_back(fmt::format("this takes the place of `{:.60}`", editor_.spelling(argument)));
    editor_.replace(argument, value);
}

void Scribe::add_setting(Object& object, const std::string& message, bool needs_own_statement) {
    const std::vector<MessageRun> runs = runs_to(object);
    if (!runs.empty() && (!needs_own_statement || runs.back().statement == start_))
        return editor_.add_message(runs.back(), message);
    if (object.name().empty())
        throw Error(object.description() + " cannot be changed here, since the script has no name for it")
            .at(object.made_at())
            .hint("make it with `new: name`, or send it a message of your own");
    add_statement(object.name() + " " + message + ";");
}

void Scribe::set(Object& object, const SlotInfo& slot, const std::string& value) {
    if (Cue* keys = keys_of(object, slot)) return add_to_keys(*keys, value);
    const Tracked& home = slot.home(object);
    const Causes::Record& cause = director_.causes()[home.is_set() ? home.cause() : unknown_cause];
    const std::string what = fmt::format("`{}` of {}", slot.name, object.description());
    if (const std::string driver = driver_of(object, slot); !driver.empty()) {
        throw Error(fmt::format("{} is set by {} as the film runs", what, driver))
            .at(home.is_bound() ? object.made_at() : cause.place)
            .hint(home.is_bound() ? "change what it follows"
                                  : "change that, or go to a time before it begins");
    }

    const std::vector<const Node*> path = editor_.path_to(cause.place);
    const auto last_message = std::find_if(path.rbegin(), path.rend(),
                                           [](const Node* node) { return node->kind == Syntax::message; });
    const Node* message = last_message != path.rend() ? *last_message : nullptr;
    const bool is_scene_start = message != nullptr && message->text == "!" && is_named(*message, "start");
    const Symbol set_name = cause.message.rest.empty() ? cause.message.name : cause.message.rest.back();
    const bool is_setter = message != nullptr && message->text == "=" &&
                           slot_named(object, director_.symbols.name(set_name == symbol::main_slot
                                                                         ? object.type().traits.main_slot
                                                                         : set_name)) == &slot;
    if (std::ranges::any_of(path, is_action) && !(is_setter && is_literal((*message)[1])))
        throw Error(what + " is worked out by this action").at(cause.place);

    const std::vector<MessageRun> runs = runs_to(object);
    const bool is_own = std::ranges::any_of(runs, [&](const MessageRun& run) { return run.holds(message); });
    const std::size_t sharers = is_own || !is_setter ? (object.name().empty() ? count_made_with(object) : 1)
                                                     : count_objects(object, [&](Object& other) {
                                                           return slot.home(other).is_set() &&
                                                                  slot.home(other).cause() == home.cause();
                                                       });
    if (sharers > 1 && object.name().empty()) {
        if (slot.name == "position")
            throw Error(fmt::format("this one line places {} objects, so none can be moved alone", sharers))
                .at(is_setter ? cause.place : object.made_at());
        remarks.push_back(fmt::format("this changes all {} that the line is for", sharers));
    }
    // A copy has its slots from statements that came before it.
    const Node* made_in = editor_.statement_of(object.made_at());
    const bool is_from_model =
        !path.empty() && made_in != nullptr && path[0] < made_in && !std::ranges::any_of(path, is_action);
    // A class's own default, or a function's, is not this object's to change.
    const bool is_general =
        !path.empty() && (path[0]->kind == Syntax::class_definition || path[0]->kind == Syntax::function);
    if (is_setter && (is_own || (!is_general && (sharers == 1 || object.name().empty()) && !is_from_model)))
        return replace_value((*message)[1], value);

    if (!cause.place.source || is_scene_start) {
        for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
            if (const auto setters = run->messages(slot.name, '='); !setters.empty())
                return replace_value((*setters.back())[1], value);
        }
    }
    // What was set after the object's own statements must be set again after that.
    const Node* caused_in = is_scene_start || is_general ? nullptr : editor_.statement_of(cause.place);
    const bool comes_later = !is_own && !runs.empty() && caused_in != nullptr &&
                             caused_in->span.begin >= runs.back().statement->span.end;
    const bool may_come_later = is_general && path[0]->kind == Syntax::function && !object.name().empty();
    add_setting(object, slot.name + "= " + value, comes_later || may_come_later);
}

}  // namespace oscar
