#include "director/values/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "director/values/budget.hpp"
#include "director/values/sequences.hpp"
#include "parser/parser.hpp"

namespace oscar::inline director {

Text::Text(std::string value, SourceSpan span)
    : own_(std::move(value)), text(own_), literal(std::move(span)) {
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
            has_links = has_links || inner->traits.has_links;
            is_finite = is_finite && inner->traits.is_finite;
        } else {
            ++total;
            has_forward = has_forward || item.is(Type::forward);
            has_links = has_links || item.type() > Type::list;
            is_finite = is_finite && (!item.is_number() || std::isfinite(item.number()));
        }
    }
    if (depth > parser::max_script_nesting)
        throw Error(fmt::format("lists may be nested {} deep at most", parser::max_script_nesting));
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

bool Value::operator==(const Value& other) const {
    if (type_ != other.type_) return false;
    if (const auto* text = as<Text>()) return text->text == other.as<Text>()->text;
    if (const auto* list = as<List>()) return std::ranges::equal(list->items, other.as<List>()->items);
    return cell() != nullptr ? cell_ == other.cell_ : number_ == other.number_;
}

}  // namespace oscar::inline director
