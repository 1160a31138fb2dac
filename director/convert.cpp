#include "director/convert.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/text.hpp"
#include "director/class.hpp"
#include "director/director.hpp"

namespace oscar::inline director {
namespace {

template <std::size_t Count>
std::optional<std::array<double, Count>> numbers_in(const Value& value) {
    const auto* list = plain_value(value).as<List>();
    if (list == nullptr || list->items.size() != Count) return std::nullopt;
    std::array<double, Count> numbers{};
    for (std::size_t i = 0; i < Count; ++i) {
        const auto number = Convert<double>::from(list->items[i]);
        if (!number) return std::nullopt;
        numbers[i] = *number;
    }
    return numbers;
}

bool is_finite(const Value& value) {
    if (const auto* list = value.as<List>()) return list->traits.is_finite;
    return !value.is_number() || std::isfinite(value.number());
}

}  // namespace

Error wrong_type(std::string_view what, const std::string& type, const Value& given) {
    const Value value = resolved(given);
    if (!is_finite(value)) {
        return Error(fmt::format("{} wants finite numbers, not {:.80}", what, to_text(value)))
            .hint("look for a division by zero, or the root or logarithm of a negative number");
    }
    const auto* object = value.as<Object>();
    const char* deleted = object != nullptr && object->is_deleted() ? ", which was deleted" : "";
    Error error(fmt::format("{} wants {}, not {}{}", what, type, describe(value), deleted));
    if (object != nullptr && object->type().name() == "CLASS")
        error.hints = {fmt::format("for an object of that class, write `[{} new!]`", object->name())};
    if (const auto* forward = given.as<Forward>()) error.location = forward->span.locate();
    return error;
}

std::string with_article(const std::string& noun) {
    return (std::string_view("AEIOU").find(noun[0]) != std::string_view::npos ? "an " : "a ") + noun;
}

std::string concatenated(std::string_view start, std::string_view end) {
    return fmt::format("{}{}", start, end);
}

std::string list_choices(const std::vector<std::string>& names) {
    return "one of \"" + joined(names, "\", \"") + "\"";
}

std::optional<std::size_t> find_choice(const Value& value, const std::vector<std::string>& names) {
    const auto word = Convert<std::string>::from(value);
    if (!word) return std::nullopt;
    const auto found = std::find(names.begin(), names.end(), *word);
    if (found != names.end()) return found - names.begin();
    throw Error(fmt::format("\"{:.40}\" is not {}", *word, list_choices(names)))
        .hint(did_you_mean(*word, names));
}

std::optional<Value> Convert<Value>::from(const Value& value) {
    return is_finite(value) ? std::optional(value) : std::nullopt;
}
Value Convert<Value>::to(Heap& /*heap*/, const Value& item) {
    return resolved(item);
}

std::optional<double> Convert<double>::from(const Value& value) {
    const Value number = plain_value(value);
    return number.is_number() && std::isfinite(number.number()) ? std::optional(number.number())
                                                                : std::nullopt;
}
Value Convert<double>::to(Heap& /*heap*/, const double& item) {
    return item;
}

std::optional<int> Convert<int>::from(const Value& value) {
    const auto number = Convert<double>::from(value);
    // Near enough, because sums of fractions are rarely exact.
    if (!number || std::abs(*number) > 2e9 || std::abs(*number - std::round(*number)) > 1e-9)
        return std::nullopt;
    return static_cast<int>(std::lround(*number));
}
Value Convert<int>::to(Heap& /*heap*/, const int& item) {
    return static_cast<double>(item);
}

std::optional<bool> Convert<bool>::from(const Value& value) {
    const Value flag = plain_value(value);
    return flag.is(Type::boolean) ? std::optional(flag.truth()) : std::nullopt;
}
Value Convert<bool>::to(Heap& /*heap*/, const bool& item) {
    return Value::boolean(item);
}

std::optional<std::string> Convert<std::string>::from(const Value& value) {
    const auto* text = plain_value(value).as<Text>();
    return text != nullptr ? std::optional(std::string(text->text)) : std::nullopt;
}
Value Convert<std::string>::to(Heap& heap, const std::string& item) {
    return heap.text(item);
}

std::optional<LocatedText> Convert<LocatedText>::from(const Value& value) {
    const auto* text = plain_value(value).as<Text>();
    if (text == nullptr) return std::nullopt;
    return LocatedText{std::string(text->text),
                       text->literal.source ? text->literal : Director::current().current_span()};
}
Value Convert<LocatedText>::to(Heap& heap, const LocatedText& item) {
    return heap.text(item.text);
}

std::optional<FileName> Convert<FileName>::from(const Value& value) {
    const auto* bare_word = value.as<Forward>();
    const auto name = bare_word != nullptr ? bare_word->spelling() : Convert<std::string>::from(value);
    if (!name || name->empty()) return std::nullopt;
    return FileName{
        *name, Director::current().resolve_file(
                   *name, bare_word != nullptr ? bare_word->span : plain_value(value).as<Text>()->literal)};
}
Value Convert<FileName>::to(Heap& heap, const FileName& item) {
    return item.typed.empty() ? Value() : heap.text(item.typed);
}

std::optional<FutureFileName> Convert<FutureFileName>::from(const Value& value) {
    const auto name = Convert<FileName>::from(value);
    return name ? std::optional(FutureFileName{*name}) : std::nullopt;
}

Value Convert<FutureFileName>::to(Heap& heap, const FutureFileName& item) {
    return Convert<FileName>::to(heap, item);
}

std::optional<Vec2> Convert<Vec2>::from(const Value& value) {
    const auto n = numbers_in<2>(value);
    return n ? std::optional(Vec2((*n)[0], (*n)[1])) : std::nullopt;
}
Value Convert<Vec2>::to(Heap& heap, const Vec2& item) {
    return heap.list({item.x, item.y});
}

std::optional<Vec3> Convert<Vec3>::from(const Value& value) {
    const auto n = numbers_in<3>(value);
    return n ? std::optional(Vec3((*n)[0], (*n)[1], (*n)[2])) : std::nullopt;
}
Value Convert<Vec3>::to(Heap& heap, const Vec3& item) {
    return heap.triple(item.x, item.y, item.z);
}

std::optional<Quat> Convert<Quat>::from(const Value& value) {
    const auto n = numbers_in<4>(value);
    if (!n) return std::nullopt;
    const Quat rotation((*n)[0], (*n)[1], (*n)[2], (*n)[3]);
    if (!std::isnormal(glm::length(rotation))) throw Error("a quaternion of length 0 is no rotation");
    return glm::normalize(rotation);
}
Value Convert<Quat>::to(Heap& heap, const Quat& item) {
    return heap.list({item.w, item.x, item.y, item.z});
}

std::optional<Range> Convert<Range>::from(const Value& value) {
    const auto n = numbers_in<2>(value);
    return n && (*n)[0] <= (*n)[1] ? std::optional(Range{(*n)[0], (*n)[1]}) : std::nullopt;
}
Value Convert<Range>::to(Heap& heap, const Range& item) {
    return item.empty() ? Value() : heap.list({item.low, item.high});
}

std::optional<Bounds> Convert<Bounds>::from(const Value& value) {
    const auto n = numbers_in<6>(value);
    if (!n) return std::nullopt;
    Bounds bounds;
    bounds.add(Vec3((*n)[0], (*n)[2], (*n)[4]));
    bounds.add(Vec3((*n)[1], (*n)[3], (*n)[5]));
    return bounds;
}
Value Convert<Bounds>::to(Heap& heap, const Bounds& item) {
    if (item.empty()) return {};
    return heap.list({item.low.x, item.high.x, item.low.y, item.high.y, item.low.z, item.high.z});
}

}  // namespace oscar::inline director
