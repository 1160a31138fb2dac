#pragma once

// Defines the `type` of an operation or a shape from what its struct declares. Only the source file of such a
// struct includes this.

#include "geometry/recipes/operation.hpp"
#include "geometry/recipes/shape_source.hpp"
#include "stage/boxed_methods.hpp"

namespace oscar::geometry {

/// Gives an operation's `apply` the kind of geometry that it asks for, and the context if it takes one.
template <class T, class Result, class Input, class... Context>
Geometry call_apply(const T& operation, Result (T::*apply)(Input, Context...) const, Geometry&& geometry,
                    [[maybe_unused]] const OperationContext& context) {
    using Kind = std::remove_cvref_t<Input>;
    if constexpr (std::is_same_v<Kind, Geometry>) {
        return (operation.*apply)(std::move(geometry), static_cast<Context>(context)...);
    } else {
        return (operation.*apply)(std::move(geometry).as<Kind>(), static_cast<Context>(context)...);
    }
}

template <class T>
Geometry apply_boxed(const void* operation, Geometry geometry, const OperationContext& context) {
    return call_apply(*static_cast<const T*>(operation), &T::apply, std::move(geometry), context);
}

template <class T>
OperationType operation_type(const char* name) {
    OperationTraits traits;
    if constexpr (requires { T::traits; }) traits = T::traits;
    decltype(OperationType::key) key = nullptr;
    if constexpr (requires { &T::key; })
        key = [](const void* operation, FileShapes& files) {
            return static_cast<const T*>(operation)->key(files);
        };
    decltype(OperationType::reads_time) reads_time = nullptr;
    if constexpr (requires { &T::reads_time; })
        reads_time = [](const void* operation) { return static_cast<const T*>(operation)->reads_time(); };
    decltype(OperationType::is_linear) is_linear = nullptr;
    if constexpr (requires { &T::is_linear; })
        is_linear = [](const void* operation) { return static_cast<const T*>(operation)->is_linear(); };
    return {{name, boxed_methods<T>()}, traits, apply_boxed<T>, key, reads_time, is_linear};
}

template <class T>
Geometry build_boxed(const void* shape, GeometryStore& store) {
    const T& typed = *static_cast<const T*>(shape);
    if constexpr (requires { typed.build(store); }) {
        return typed.build(store);
    } else {
        return typed.build();
    }
}

template <class T>
ShapeType shape_type(const char* name) {
    decltype(ShapeType::key) key = nullptr;
    if constexpr (requires { &T::key; })
        key = [](const void* shape, GeometryStore& store) {
            return static_cast<const T*>(shape)->key(store);
        };
    decltype(ShapeType::roundness) roundness = nullptr;
    decltype(ShapeType::with_segments) with_segments = nullptr;
    if constexpr (requires { &T::roundness; }) {
        roundness = [](const void* shape) { return static_cast<const T*>(shape)->roundness(); };
        with_segments = [](const void* shape, int segments) -> ShapeSource {
            T copy = *static_cast<const T*>(shape);
            copy.segments = segments;
            return copy;
        };
    }
    constexpr bool is_curved = requires { requires T::is_curved; };
    return {{name, boxed_methods<T>()}, is_curved, build_boxed<T>, key, roundness, with_segments};
}

}  // namespace oscar::geometry

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define OSCAR_SHAPE(T) const geometry::ShapeType T::type = geometry::shape_type<T>(#T)
#define OSCAR_OPERATION(T) const geometry::OperationType T::type = geometry::operation_type<T>(#T)
// NOLINTEND(bugprone-macro-parentheses)
