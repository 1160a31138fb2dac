#include "director/values/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"
#include "base/text.hpp"
#include "director/director.hpp"
#include "director/class.hpp"
#include "director/values/budget.hpp"
#include "director/values/sequences.hpp"
#include "parser/parser.hpp"

namespace oscar {
namespace {

bool is_bottomless(const Value& value, int depth) {
    if (depth > 2 * deepest_nesting) return true;
    if (const auto* forward = value.as<Forward>()) return is_bottomless(forward->global.value(), depth + 1);
    const auto* list = value.as<List>();
    return list != nullptr && list->traits.has_forward &&
           std::ranges::any_of(list->items,
                               [&](const Value& item) { return is_bottomless(item, depth + 1); });
}

}  // namespace

Text::Text(std::string value, Place place) : own_(std::move(value)), text(own_), literal(std::move(place)) {
    check_text_length(static_cast<double>(text.size()));
    spend_steps(std::ssize(text) / std::int64_t{sizeof(Value)});
}

Text::Text(SharedBuffer<char>& shared, std::string_view part, int characters)
    : characters_(characters), text(part), buffer(&shared) {}

void Text::trace(Tracer& tracer) const {
    tracer.mark(action);
    tracer.mark(buffer);
}

int Text::characters() const {
    if (characters_ < 0) characters_ = count_characters(text);
    return characters_;
}

void ListTraits::add(std::span<const Value> values) {
    for (const Value& item : values) {
        if (const auto* inner = item.as<List>()) {
            total += std::max<std::int64_t>(inner->traits.total, 1);
            depth = std::max(depth, inner->traits.depth + 1);
            has_forward = has_forward || inner->traits.has_forward;
            is_finite = is_finite && inner->traits.is_finite;
        } else {
            ++total;
            has_forward = has_forward || item.is(Type::forward);
            is_finite = is_finite && (!item.is_number() || std::isfinite(item.number()));
        }
    }
    if (depth > deepest_nesting)
        throw Error(fmt::format("lists may be nested {} deep at most", deepest_nesting));
    check_list_length(static_cast<double>(total));
}

List::List(std::vector<Value> values) : own_(std::move(values)), items(own_) {
    traits.add(items);
    spend_steps(std::ssize(items));
}

void List::trace(Tracer& tracer) const {
    tracer.mark(own_);
    tracer.mark(buffer);
}

Value resolved(const Value& value) {
    if (const auto* object = value.as<Object>(); object != nullptr && object->is_retired()) {
        const Global& name = object->director().globals[object->name()];
        const Value successor = name.value();
        return name.kind == Global::Kind::variable ? value : successor;
    }
    const auto* forward = value.as<Forward>();
    if (forward == nullptr) return value;
    const Global& global = forward->global;
    const Value current = global.value();
    if (global.kind == Global::Kind::unknown) throw global.unknown().at(forward->place);
    if (forward->spelling() != global.name) {
        throw Error(
            fmt::format("`{}` had not been made when `{}` was read", global.name, forward->spelling()))
            .at(forward->place)
            .hint("make it first, or bind the slot with `~`");
    }
    if (is_bottomless(current, 0))
        throw Error(fmt::format("`{}` is a list that holds itself", global.name)).at(forward->place);
    return current;
}

bool Value::operator==(const Value& other) const {
    if (type_ != other.type_) return false;
    if (const auto* text = as<Text>()) return text->text == other.as<Text>()->text;
    if (const auto* list = as<List>()) return std::ranges::equal(list->items, other.as<List>()->items);
    return cell() != nullptr ? cell_ == other.cell_ : number_ == other.number_;
}

std::string to_text(const Value& value) {
    switch (value.type()) {
        case Type::boolean: return value.truth() ? "true" : "false";
        case Type::number: return format_number(value.number());
        case Type::text: return std::string(value.as<Text>()->text);
        case Type::block: return "<block>";
        case Type::object: return value.as<Object>()->label();
        case Type::forward: return to_text(resolved(value));
        case Type::list: {
            const std::span<const Value> items = value.as<List>()->items;
            std::string text = "(";
            for (const Value& item : items) {
                text += (&item != items.data() ? ", " : "") + to_text(item);
                check_text_length(static_cast<double>(text.size()));
            }
            return text + (items.size() == 1 ? ",)" : ")");
        }
        default: return "nil";
    }
}

std::string describe(const Value& value) {
    constexpr std::size_t longest_shown_list = 6;
    switch (value.type()) {
        case Type::number: return "the number " + to_text(value);
        case Type::text: return fmt::format("the text \"{:.40}\"", to_text(value));
        case Type::block: return "a block";
        case Type::object: return value.as<Object>()->description();
        case Type::forward: return describe(resolved(value));
        case Type::list: {
            const std::size_t size = value.as<List>()->items.size();
            return size > longest_shown_list ? "a list of " + counted(size, "value")
                                             : fmt::format("the list {:.80}", to_text(value));
        }
        default: return to_text(value);
    }
}

}  // namespace oscar
