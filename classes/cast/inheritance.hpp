#pragma once

// Computes what actors inherit from their parents, such as transforms, without walking a chain twice.

#include <unordered_map>

#include "base/scoped_value.hpp"
#include "classes/cast/actor.hpp"
#include "director/director.hpp"

namespace oscar::classes {

/// Memoises a value of each actor that derives from its parent's, so that a deep hierarchy costs no more than
/// a flat one.
template <class T>
class Inheritance {
public:
    /// `derive` takes an actor and its parent's value, or `root_value` if it has no parent.
    T of(const Actor& actor, T root_value, const auto& derive) {
        if (actor.parent().get() == nullptr) return derive(actor, root_value);
        const auto is_known = [&](const Actor* one) { return cache_.contains(one); };
        const std::vector<const Actor*> chain = actor.ancestry(is_known);
        for (auto one = chain.rbegin(); one != chain.rend(); ++one)
            root_value = is_known(*one) ? cache_.at(*one)
                                        : cache_.emplace(*one, derive(**one, root_value)).first->second;
        return root_value;
    }

private:
    std::unordered_map<const Actor*, T> cache_;
};

/// A scope in which no actor may change, so that inherited values can be cached.
class CastSnapshot {
public:
    explicit CastSnapshot(Director& director) : scope_(director.class_state<Innermost>().snapshot, this) {}

    /// As Inheritance::of, using the snapshot if there is one. Bindings bypass it, to record their inputs.
    template <class T>
    static T inherited(Inheritance<T> CastSnapshot::* kind, const Actor& actor, T root_value,
                       const auto& derive) {
        if (actor.parent().get() == nullptr) return derive(actor, root_value);
        CastSnapshot* snapshot = actor.director().class_state<Innermost>().snapshot;
        if (snapshot != nullptr && !SlotBase::binding_is_running())
            return (snapshot->*kind).of(actor, root_value, derive);
        const std::vector<const Actor*> chain = actor.ancestry();
        for (auto one = chain.rbegin(); one != chain.rend(); ++one) root_value = derive(**one, root_value);
        return root_value;
    }

    /// The nearest actor with `travel_bounds`, from a given actor upwards, and the transform into its
    /// parent's coordinates. If there is none, the transform is into the world's.
    struct MovingAncestor {
        const Actor* actor = nullptr;
        Mat4 transform{1};
    };

    Inheritance<Mat4> world_transforms;
    Inheritance<Mat4> drawn_transforms;
    Inheritance<bool> shown;
    Inheritance<MaterialOverride> material_overrides;  ///< For a child with no colour or material of its own.
    Inheritance<MovingAncestor> moving_ancestors;

private:
    struct Innermost {
        CastSnapshot* snapshot = nullptr;
    };

    ScopedValue<CastSnapshot*> scope_;
};

}  // namespace oscar::classes
