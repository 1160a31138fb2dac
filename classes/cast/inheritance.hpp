#pragma once

// Works out what actors have from their parents, such as their transforms, without walking a chain twice.

#include <unordered_map>

#include "base/temporarily.hpp"
#include "classes/cast/actor.hpp"
#include "director/director.hpp"

namespace oscar {

/// A value of each actor that follows from its parent's. It is worked out once for each, so that a long chain
/// of actors costs no more than as many side by side.
template <class T>
class Inheritance {
public:
    /// `derive` takes an actor and its parent's value, or `top` if it has no parent.
    T of(const Actor& actor, T top, const auto& derive) {
        if (actor.parent().get() == nullptr) return derive(actor, top);
        const auto is_known = [&](const Actor* one) { return known_.contains(one); };
        const std::vector<const Actor*> chain = actor.lineage(is_known);
        for (auto one = chain.rbegin(); one != chain.rend(); ++one)
            top = is_known(*one) ? known_.at(*one) : known_.emplace(*one, derive(**one, top)).first->second;
        return top;
    }

private:
    std::unordered_map<const Actor*, T> known_;
};

/// While one lives no actor changes, so what actors have from those above them is kept.
class CastSnapshot {
public:
    explicit CastSnapshot(Director& director) : scope_(director.class_state<Innermost>().snapshot, this) {}

    /// As Inheritance::of, with or without a snapshot. A binding must read for itself, to learn its inputs.
    template <class T>
    static T inherited(Inheritance<T> CastSnapshot::* kind, const Actor& actor, T top, const auto& derive) {
        if (actor.parent().get() == nullptr) return derive(actor, top);
        CastSnapshot* snapshot = actor.director().class_state<Innermost>().snapshot;
        if (snapshot != nullptr && !Tracked::binding_is_running())
            return (snapshot->*kind).of(actor, top, derive);
        const std::vector<const Actor*> chain = actor.lineage();
        for (auto one = chain.rbegin(); one != chain.rend(); ++one) top = derive(**one, top);
        return top;
    }

    /// The nearest actor with a `travel`, from an actor up, and the transform into that one's parent's
    /// coordinates. With none, into the world's.
    struct Traveller {
        const Actor* actor = nullptr;
        Mat4 transform{1};
    };

    Inheritance<Mat4> world_transforms;
    Inheritance<Mat4> drawn_transforms;
    Inheritance<bool> shown;
    Inheritance<Coat> coats;  ///< For a child with no colour or material of its own.
    Inheritance<Traveller> travellers;

private:
    struct Innermost {
        CastSnapshot* snapshot = nullptr;
    };

    Temporarily<CastSnapshot*> scope_;
};

}  // namespace oscar
