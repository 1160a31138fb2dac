#include "director/saving/value_writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/scoped_value.hpp"
#include "base/text.hpp"
#include "director/class.hpp"
#include "director/parts.hpp"
#include "director/values/budget.hpp"
#include "parser/lexical.hpp"

namespace oscar::inline director {

namespace {

std::string text_of(const Block& block) {
    return SourceSpan{block.code->source, block.code->text}.spelling();
}

bool sets_captures(const Code& code) {
    for (std::size_t i = 1; i < code.instructions.size(); ++i) {
        if (code.instructions[i].op == Op::set_box && code.instructions[i - 1].op == Op::get_capture)
            return true;
    }
    return std::ranges::any_of(code.blocks, [](const Code* inner) { return sets_captures(*inner); });
}

}  // namespace

ValueWriter::ValueWriter(Director& director) : director_(director) {
    for (const auto& global : director.globals.all()) {
        auto* held = global->kind == Global::Kind::variable ? global->value().as<Object>() : nullptr;
        if (held == nullptr || !held->name().empty() || held->is_deleted() ||
            rebuilder_of(*held) != nullptr || (!held->is_script_made && held->origin_message() == nullptr))
            continue;
        if (names_.emplace(held, global->name).second) naming_variables_.insert(global->name);
    }
    for (Object* object : director.kept<Object>()) {
        if (object->backing_object() != nullptr) owners_by_backing_object_[object->backing_object()] = object;
    }
}

void ValueWriter::note_unsaved(const std::string& owner, const std::string& what) {
    std::string line = owner + ": " + what;
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (unsaved.empty() || unsaved.back() != line) unsaved.push_back(std::move(line));
}

const std::string& ValueWriter::name_of(Object& object) {
    if (!object.name().empty()) return object.name();
    std::string& name = names_[&object];
    const std::string stem = lower_case(object.type().name());
    while (name.empty()) {
        const std::string next = fmt::format("{}_{}", stem, ++counts_[stem]);
        if (director_.globals[next].kind == Global::Kind::unknown) name = next;
    }
    return name;
}

std::string ValueWriter::object_to_source(Object& object, const std::string& owner) {
    if (object.is_deleted()) return "nil";
    if (dynamic_cast<const Class*>(&object) != nullptr) return object.name();
    if (const auto found = owners_by_backing_object_.find(&object); found != owners_by_backing_object_.end())
        return object_to_source(*found->second, owner);
    if (const Object* builder = rebuilder_of(object)) {
        // The builder's own links were set by its `parts`, and will be again.
        if (owner != builder->description())
            note_unsaved(owner, "its link to " + object.description() + ", which is built anew");
        ++links_left_out;
        return "nil";
    }
    const bool is_part = object.origin_message() != nullptr;
    if (!is_part && (object.type().traits.make == nullptr || (!object.is_script_made && object.is_part()))) {
        note_unsaved(owner, "its link to " + object.description());
        return "nil";
    }
    mentioned.push_back(&object);
    return name_of(object);
}

std::string ValueWriter::with_captures(const Block& block, const std::string& text,
                                       const std::string& owner) {
    if (block.captures.empty()) return text;
    open_blocks_.push_back(&block);
    std::vector<std::string> names;
    std::vector<std::string> values;
    for (std::size_t i = 0; i < block.captures.size(); ++i) {
        const Box& box = *block.captures[i];
        names.push_back(block.code->captures[i].name);
        values.push_back(to_source(box.value(), owner));
        if (box.value.is_set() || sets_captures(*block.code)) changing_boxes_.insert(&box);
        if (!boxes_.insert(&box).second && changing_boxes_.contains(&box))
            note_unsaved(owner,
                         fmt::format("that it shares the variable `{}` with another block", names.back()));
    }
    open_blocks_.pop_back();
    return fmt::format("(|{}| {})({})", joined(names), text, joined(values));
}

std::string ValueWriter::block_to_source(const Block& block, const std::string& owner) {
    const std::string text = block.code != nullptr ? text_of(block) : "function";
    constexpr std::size_t max_depth = 100;
    if (parser::first_token(text) == "function" || std::ranges::count(open_blocks_, &block) > 0 ||
        open_blocks_.size() > max_depth) {
        note_unsaved(owner, "a local function, or a block that holds itself");
        return "nil";
    }
    // Without parameters it is most likely an action, whose `self` is whoever runs it.
    if (!block.captures.empty() && text.starts_with('{')) return with_captures(block, "|| " + text, owner);
    const bool keeps_self = is_verbatim_ && text.starts_with('|') && !block.self.is_nil();
    return with_captures(
        block,
        keeps_self ? parser::with_name_replaced(text, "self", [&] { return to_source(block.self, owner); })
                   : text,
        owner);
}

std::string ValueWriter::to_source_verbatim(const Value& value, const std::string& owner) {
    const ScopedValue verbatim(is_verbatim_, true);
    return to_source(value, owner);
}

std::string ValueWriter::binding_to_source(const std::string& start, const Block& expression,
                                           const std::string& end, const std::string& owner) {
    std::string text = text_of(expression);
    if (const std::string& name = expression.code->name_for_self; !name.empty())
        text = parser::with_name_replaced(text, name, [] { return "self"; });
    // With no `self` around it, the word means the object that is bound.
    if (!expression.self.is_nil())
        text = parser::with_name_replaced(text, "self", [&] { return to_source(expression.self, owner); });
    const std::string statement = start + text + end + ";";
    return expression.captures.empty() ? statement
                                       : with_captures(expression, "{ " + statement + " }", owner) + ";";
}

std::string ValueWriter::to_source(const Value& value, const std::string& owner) {
    spend_steps();
    if (const auto* forward = value.as<Forward>())
        return forward->global.is_known() ? to_source(resolved(value), owner) : forward->spelling();
    if (value.is_number()) {
        if (std::isnan(value.number())) return "(1e308 * 10 - 1e308 * 10)";
        if (std::isinf(value.number())) return value.number() > 0 ? "(1e308 * 10)" : "(-1e308 * 10)";
        // The shortest that reads back exactly.
        const std::string usual = format_number(value.number());
        return parse_number(usual) == value.number() ? usual : fmt::format("{}", value.number());
    }
    if (const auto* text = value.as<Text>()) return quote(text->text);
    if (const auto* block = value.as<Block>()) return block_to_source(*block, owner);
    if (value.is(Type::object)) return object_to_source(*resolved(value).as<Object>(), owner);
    const auto* list = value.as<List>();
    if (list == nullptr) return to_text(value);
    std::vector<std::string> items;
    for (const Value& item : list->items) {
        const auto* object = item.as<Object>();
        if (object == nullptr || !object->is_deleted() || is_verbatim_)
            items.push_back(to_source(item, owner));
    }
    return "(" + joined(items) + (items.size() == 1 ? ",)" : ")");
}

}  // namespace oscar::inline director
