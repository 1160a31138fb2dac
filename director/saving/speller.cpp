#include "director/saving/speller.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/temporarily.hpp"
#include "base/text.hpp"
#include "director/class.hpp"
#include "director/values/budget.hpp"
#include "parser/spelling.hpp"

namespace oscar {

namespace {

std::string text_of(const Block& block) {
    return Place{block.code->source, block.code->text}.spelling();
}

std::string with_word_replaced(std::string_view text, std::string_view word,
                               const std::function<std::string()>& replacement) {
    std::string changed;
    while (!text.empty()) {
        const std::size_t gap = gap_length(text);
        const std::string_view token = gap > 0 ? text.substr(0, gap) : first_token(text);
        changed += token == word ? replacement() : std::string(token);
        text.remove_prefix(token.size());
    }
    return changed;
}

bool sets_captures(const Code& code) {
    for (std::size_t i = 1; i < code.instructions.size(); ++i) {
        if (code.instructions[i].op == Op::set_box && code.instructions[i - 1].op == Op::get_capture)
            return true;
    }
    return std::ranges::any_of(code.blocks, [](const Code* inner) { return sets_captures(*inner); });
}

}  // namespace

Speller::Speller(Director& director) : director_(director) {
    for (const auto& global : director.globals.all()) {
        auto* held = global->kind == Global::Kind::variable ? global->value().as<Object>() : nullptr;
        if (held == nullptr || !held->name().empty() || held->is_deleted() ||
            (!held->is_script_made && held->origin_message() == nullptr))
            continue;
        if (names_.emplace(held, global->name).second) lent_.insert(global->name);
    }
    for (Object* object : director.kept<Object>()) {
        if (object->deputy() != nullptr) principals_[object->deputy()] = object;
    }
}

void Speller::lose(const std::string& owner, const std::string& what) {
    std::string line = owner + ": " + what;
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (lost.empty() || lost.back() != line) lost.push_back(std::move(line));
}

const std::string& Speller::name_of(Object& object) {
    if (!object.name().empty()) return object.name();
    std::string& name = names_[&object];
    const std::string stem = lower_case(object.type().name());
    while (name.empty()) {
        const std::string next = fmt::format("{}_{}", stem, ++counts_[stem]);
        if (director_.globals[next].kind == Global::Kind::unknown) name = next;
    }
    return name;
}

std::string Speller::spell_object(Object& object, const std::string& owner) {
    if (object.is_deleted()) return "nil";
    if (dynamic_cast<const Class*>(&object) != nullptr) return object.name();
    if (const auto found = principals_.find(&object); found != principals_.end())
        return spell_object(*found->second, owner);
    const bool is_part = object.origin_message() != nullptr;
    if (!is_part && (object.type().traits.make == nullptr || (!object.is_script_made && object.is_part()))) {
        lose(owner, "its link to " + object.description());
        return "nil";
    }
    mentioned.push_back(&object);
    return name_of(object);
}

std::string Speller::with_captures(const Block& block, const std::string& text, const std::string& owner) {
    if (block.captures.empty()) return text;
    open_blocks_.push_back(&block);
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (std::size_t i = 0; i < block.captures.size(); ++i) {
        const Box& box = *block.captures[i];
        names.push_back(block.code->captures[i].name);
        values.push_back(spell(box.value(), owner));
        if (box.value.is_set() || sets_captures(*block.code)) changing_boxes_.insert(&box);
        if (!boxes_.insert(&box).second && changing_boxes_.contains(&box))
            lose(owner, fmt::format("that it shares the variable `{}` with another block", names.back()));
    }
    open_blocks_.pop_back();
    return fmt::format("(|{}| {})({})", joined(names), text, joined(values));
}

std::string Speller::spell_block(const Block& block, const std::string& owner) {
    const std::string text = block.code != nullptr ? text_of(block) : "function";
    constexpr std::size_t deepest = 100;
    if (first_token(text) == "function" || std::ranges::count(open_blocks_, &block) > 0 ||
        open_blocks_.size() > deepest) {
        lose(owner, "a local function, or a block that holds itself");
        return "nil";
    }
    // Without parameters it is most likely an action, whose `self` is whoever runs it.
    if (!block.captures.empty() && text.starts_with('{')) return with_captures(block, "|| " + text, owner);
    const bool keeps_self = is_as_is_ && text.starts_with('|') && !block.self.is_nil();
    return with_captures(
        block, keeps_self ? with_word_replaced(text, "self", [&] { return spell(block.self, owner); }) : text,
        owner);
}

std::string Speller::spell_as_is(const Value& value, const std::string& owner) {
    const Temporarily as_is(is_as_is_, true);
    return spell(value, owner);
}

std::string Speller::spell_binding(const std::string& start, const Block& expression, const std::string& end,
                                   const std::string& owner) {
    const std::string statement =
        start +
        with_word_replaced(text_of(expression), "self", [&] { return spell(expression.self, owner); }) + end +
        ";";
    return expression.captures.empty() ? statement
                                       : with_captures(expression, "{ " + statement + " }", owner) + ";";
}

std::string Speller::spell(const Value& value, const std::string& owner) {
    spend_steps();
    if (const auto* forward = value.as<Forward>())
        return forward->global.is_known() ? spell(resolved(value), owner) : forward->spelling();
    if (value.is_number()) {
        if (std::isnan(value.number())) return "(1e308 * 10 - 1e308 * 10)";
        if (std::isinf(value.number())) return value.number() > 0 ? "(1e308 * 10)" : "(-1e308 * 10)";
        // The shortest that reads back exactly.
        const std::string usual = format_number(value.number());
        return parse_number(usual) == value.number() ? usual : fmt::format("{}", value.number());
    }
    if (const auto* text = value.as<Text>()) return quote(text->text);
    if (const auto* block = value.as<Block>()) return spell_block(*block, owner);
    if (value.is(Type::object)) return spell_object(*resolved(value).as<Object>(), owner);
    const auto* list = value.as<List>();
    if (list == nullptr) return to_text(value);
    std::vector<std::string> items;
    for (const Value& item : list->items) {
        const auto* object = item.as<Object>();
        if (object == nullptr || !object->is_deleted() || is_as_is_) items.push_back(spell(item, owner));
    }
    return "(" + joined(items) + (items.size() == 1 ? ",)" : ")");
}

}  // namespace oscar
