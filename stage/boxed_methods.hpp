#pragma once

// Derives from a struct's `fields` how it is archived and blended. Only the source file that defines the
// struct's `type` includes this, so each of these templates is compiled once.
//
// The types of the members say how a struct blends between two shots. Doubles are interpolated linearly, also
// within vectors, ranges and lists. All else must be equal in the two: integers, flags, text, and the lengths
// of lists. Otherwise the earlier struct holds. A struct that needs another rule has a member
//     void blend_towards(const T& to, double fraction);

#include <cmath>

#include "base/archive.hpp"
#include "stage/boxed.hpp"

namespace oscar::inline stage {

/// Blends a value member by member. Each `blend` returns false, and leaves `value` half blended, if the two
/// differ in more than their doubles.
class MemberBlender {
public:
    explicit MemberBlender(double fraction) : fraction_(fraction) {}

    bool blend(double& value, const double& to) const {
        value = std::lerp(value, to, fraction_);
        return true;
    }
    static bool blend(std::string& value, const std::string& to) { return value == to; }
    template <class T, std::size_t Size>
    bool blend(std::array<T, Size>& values, const std::array<T, Size>& to) const {
        return blend_items(values, to, Size);
    }
    template <class T>
    bool blend(std::vector<T>& values, const std::vector<T>& to) const {
        return values.size() == to.size() && blend_items(values, to, to.size());
    }
    template <class T>
    bool blend(std::optional<T>& value, const std::optional<T>& to) const {
        return value && to ? blend(*value, *to) : !value && !to;
    }
    template <class... T>
    bool blend(std::variant<T...>& value, const std::variant<T...>& to) const {
        return value.index() == to.index() &&
               ((std::holds_alternative<T>(to) && blend(std::get<T>(value), std::get<T>(to))) || ...);
    }
    template <class T>
    bool blend(T& value, const T& to) const {
        if constexpr (PlainNumber<T>) {
            return value == to;
        } else if constexpr (FixedArray<T>) {
            return blend_items(value, to, T::length());
        } else if constexpr (requires { value.blend_towards(to, fraction_); }) {
            value.blend_towards(to, fraction_);
            return true;
        } else {
            return blend_members(value, const_cast<T&>(to));  // `fields` is not const, but only reads here
        }
    }

private:
    template <class T, class Index>
    bool blend_items(T& values, const T& to, Index count) const {
        for (Index i = 0; i < count; ++i) {
            if (!blend(values[i], to[i])) return false;
        }
        return true;
    }
    template <class T>
    bool blend_members(T& value, T& to) const {
        bool are_alike = false;
        auto visit = [&](auto&... members) {
            auto visit_targets = [&](const auto&... targets) {
                are_alike = (blend(members, targets) && ...);
            };
            to.fields(visit_targets);
        };
        value.fields(visit);
        return are_alike;
    }

    double fraction_;
};

/// Visits a struct's `fields`, and fails to compile if they leave out a member, which keys would then miss.
template <class T>
struct FieldListCheck {
    struct Anything {
        template <class Member>
        operator Member() const;
    };
    void operator()(auto&... members) const {
        static_assert(!requires { T{members..., Anything()}; }, "`fields` must list every member");
    }
};

template <class T>
BoxedType::Methods boxed_methods() {
    using Value = BoxedType::Value;
    if constexpr (std::is_empty_v<T>) {
        // All values of such a type are the same, so none is stored.
        static const T only;
        return {[](void*) { return Value(Value(), &only); },
                [](ArchiveReader&) { return Value(Value(), &only); }, [](const void*, ArchiveWriter&) {},
                [](const void*, const void*, double) { return Value(); }};
    } else {
        return {[](void* moved) -> Value { return std::make_shared<T>(std::move(*static_cast<T*>(moved))); },
                [](ArchiveReader& archive) -> Value {
                    T value{};
                    const FieldListCheck<T> check;
                    value.fields(check);
                    archive(value);
                    return T::type.methods.box(&value);
                },
                [](const void* value, ArchiveWriter& archive) { archive(*static_cast<const T*>(value)); },
                [](const void* from, const void* to, double fraction) -> Value {
                    T value = *static_cast<const T*>(from);
                    if (!MemberBlender(fraction).blend(value, *static_cast<const T*>(to))) return nullptr;
                    return T::type.methods.box(&value);
                }};
    }
}

}  // namespace oscar::inline stage
