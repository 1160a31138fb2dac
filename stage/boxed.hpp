#pragma once

// Holds one struct of any type that a higher layer has declared. It lets a shot carry operations and shapes,
// and archive, hash and blend them, although stage/ knows none of their types.
//
// The struct never changes once it is boxed, so copies share it, and any thread may read it.

#include <concepts>
#include <cstdint>
#include <memory>

namespace oscar::inline base {
class ArchiveReader;
class ArchiveWriter;
}  // namespace oscar::inline base

namespace oscar::inline stage {

/// Describes one type of struct. Each type has a single instance, which is made at start-up.
class BoxedType {
public:
    using Value = std::shared_ptr<const void>;
    /// `boxed_methods` in boxed_methods.hpp derives these from a struct.
    struct Methods {
        Value (*box)(void* moved);
        Value (*read)(ArchiveReader& archive);
        void (*write)(const void* value, ArchiveWriter& archive);
        /// Returns null if the two values differ too much to be blended.
        Value (*blend)(const void* from, const void* to, double fraction);
    };

    /// Archives refer to the type by a hash of `name`, so another process can read them.
    BoxedType(const char* name, const Methods& type_methods);
    BoxedType(const BoxedType&) = delete;
    BoxedType& operator=(const BoxedType&) = delete;
    ~BoxedType() = default;

    const std::uint64_t id;
    const Methods methods;
};

/// The part of `Boxed` that is the same for all families of types.
class BoxedValue {
public:
    /// The struct, or null if it is of another type.
    template <class T>
    const T* as() const {
        return type_ == &T::type ? static_cast<const T*>(value_.get()) : nullptr;
    }
    template <class T>
    bool is() const {
        return as<T>() != nullptr;
    }
    /// The struct, to pass to the functions of its type.
    const void* get() const { return value_.get(); }

    /// Interpolates the struct towards `to`. It is unchanged if the two cannot be blended.
    void blend_towards(const BoxedValue& to, double fraction);
    bool operator==(const BoxedValue& other) const;
    void fields(ArchiveWriter& archive) const;
    void fields(ArchiveReader& archive);

protected:
    BoxedValue() = default;
    BoxedValue(const BoxedType& type, void* moved) : type_(&type), value_(type.methods.box(moved)) {}

    const BoxedType& boxed_type() const;

private:
    const BoxedType* type_ = nullptr;
    BoxedType::Value value_;
};

/// Holds any struct that has a member `static const Type type`, where `Type` derives from `BoxedType`.
template <class Type>
class Boxed : public BoxedValue {
public:
    /// Makes an empty box, which may only be assigned to or read from an archive.
    Boxed() = default;
    template <class T>
        requires std::same_as<decltype(T::type), const Type>
    Boxed(T value) : BoxedValue(T::type, &value) {}

    const Type& type() const { return static_cast<const Type&>(boxed_type()); }
};

}  // namespace oscar::inline stage
