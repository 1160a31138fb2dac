#include "director/operators.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/scalar_math.hpp"
#include "base/text.hpp"
#include "director/convert.hpp"
#include "director/values/sequences.hpp"

namespace oscar::inline director {
namespace {

std::span<const Value> items_of(const Value& sequence) {
    const auto* list = sequence.as<List>();
    if (list == nullptr) {
        throw Error(fmt::format("{} has no elements", describe(sequence)))
            .hint(sequence.is(Type::text) ? "for a part of a text, use `slice(text, from, to)`" : "");
    }
    return list->items;
}

}  // namespace

Value plain_value(const Value& value) {
    if (!value.is(Type::forward) && !value.is(Type::object)) return value;
    const Value target = resolved(value);
    auto* object = target.as<Object>();
    return object != nullptr ? object->underlying_value() : target;
}

double modulo(double number, double divisor) {
    return ScalarMath<double>::modulo(number, divisor);
}

Value arithmetic(Heap& heap, char sign, const Value& left, const Value& right) {
    const Value a = plain_value(left);
    const Value b = plain_value(right);
    if (a.is_number() && b.is_number()) return arithmetic(sign, a.number(), b.number());
    if (sign == '+' && a.is(Type::text) && b.is(Type::text)) return joined_texts(heap, std::array{a, b});

    const auto* as = a.as<List>();
    const auto* bs = b.as<List>();
    if ((as == nullptr && !a.is_number()) || (bs == nullptr && !b.is_number())) {
        const bool has_text = sign == '+' && (a.is(Type::text) || b.is(Type::text));
        throw Error(fmt::format("`{}` cannot combine {} and {}", sign, describe(a), describe(b)))
            .hint(has_text ? "to put a number into text, use `format(\"step {}\", n)`" : "");
    }
    if (as != nullptr && bs != nullptr && as->items.size() != bs->items.size()) {
        throw Error(fmt::format("`{}` needs lists of one length, and these have {} and {} values", sign,
                                as->items.size(), bs->items.size()))
            .hint(sign == '+' ? "to join lists, use `concat(a, b)`" : "");
    }
    const auto is_plain = [](const List* list) {
        return list == nullptr || (list->items.size() == 3 && list->items[0].is_number() &&
                                   list->items[1].is_number() && list->items[2].is_number());
    };
    if (is_plain(as) && is_plain(bs)) {
        const auto part = [&](std::size_t i) {
            return arithmetic(sign, (as != nullptr ? as->items[i] : a).number(),
                              (bs != nullptr ? bs->items[i] : b).number());
        };
        return heap.triple(part(0), part(1), part(2));
    }
    std::vector<Value> results((as != nullptr ? as : bs)->items.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
        results[i] =
            arithmetic(heap, sign, as != nullptr ? as->items[i] : a, bs != nullptr ? bs->items[i] : b);
    }
    return heap.list(std::move(results));
}

bool equal(const Value& left, const Value& right) {
    const Value a = plain_value(left);
    const Value b = plain_value(right);
    const auto* as = a.as<List>();
    const auto* bs = b.as<List>();
    if (as == nullptr || bs == nullptr) return a == b;
    return std::equal(as->items.begin(), as->items.end(), bs->items.begin(), bs->items.end(), equal);
}

bool less(const Value& left, const Value& right, bool or_equal) {
    const Value a = plain_value(left);
    const Value b = plain_value(right);
    if (a.is_number() && b.is_number()) return or_equal ? a.number() <= b.number() : a.number() < b.number();
    if (a.is(Type::text) && b.is(Type::text))
        return a.as<Text>()->text.compare(b.as<Text>()->text) < (or_equal ? 1 : 0);
    throw Error(fmt::format("cannot compare {} with {}", describe(a), describe(b)));
}

std::size_t checked_index(std::size_t count, std::int64_t index) {
    const auto size = static_cast<std::int64_t>(count);
    if (index < -size || index >= size) {
        throw Error(fmt::format("there is no element {} in a list of {}", index, counted(count, "value")))
            .hint(index == size ? "elements are counted from 0" : "");
    }
    return index < 0 ? index + size : index;
}

Value element(const Value& sequence, const Value& index) {
    const Value list = plain_value(sequence);
    const std::span<const Value> items = items_of(list);
    return resolved(items[checked_index(items.size(), from_value<int>(index, "an index"))]);
}

Value with_element(Heap& heap, const Value& sequence, int index, const Value& replacement) {
    const std::span<const Value> old = items_of(plain_value(sequence));
    std::vector<Value> items(old.begin(), old.end());
    items[checked_index(items.size(), index)] = plain_value(replacement);
    return heap.list(std::move(items));
}

}  // namespace oscar::inline director
