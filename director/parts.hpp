#pragma once

// The objects that a script's class makes for each of its own: once in `init`, and in `parts` again whenever
// something that the block read has changed.

#include <map>

#include "director/globals.hpp"
#include "director/object.hpp"
#include "director/slots/input_recorder.hpp"

namespace oscar::inline director {

/// What one object owns.
class Parts {
public:
    explicit Parts(Object& owner);
    /// Made at first use.
    static Parts& of(Object& owner);

    /// Takes an object that the owner's class has just made.
    void add(Object& part);
    /// What `init` and the defaults of slots made, oldest first. Some may have been deleted.
    const std::vector<Object*>& fixed() const { return fixed_; }
    /// The living ones of those, with the fixed parts of each, oldest first.
    std::vector<Object*> all_fixed() const;
    /// Visits the parts of both kinds, and theirs.
    void for_each(const std::function<void(Object&)>& visit) const;
    /// For a query of the owner: makes a binding depend on what the block has made, and throws if the block
    /// still waits for a name.
    void observe() const;
    /// Whether running the block again might not give the parts as they are now.
    bool differ_from_a_new_build() const;
    void trace(Tracer& tracer) const;

private:
    friend class PartBuilder;

    /// What the block made, with the parts of those, oldest first.
    std::vector<Object*> all_built() const;
    /// Changes when a script or a cue writes to a slot of a built part.
    std::uint64_t checksum() const;

    Object& owner_;
    std::vector<Object*> fixed_;
    std::vector<Object*> built_;
    InputRecorder inputs_;
    Slot<bool> builds_;
    std::optional<Error> awaited_name_;
    std::uint64_t checksum_ = 0;
    bool is_due_ = false;  ///< Whatever its inputs are.
    bool is_building_ = false;
    bool is_random_ = false;
};

/// Its maker or, for a model's part or a mount, the actor that gave it. Null if it stands by itself.
const Object* owner_of(const Object& part);
/// The object whose `parts` block made this one, or made what made it. Null if there is none.
const Object* rebuilder_of(const Object& part);

/// Runs the `parts` blocks of a director's objects.
class PartBuilder {
public:
    explicit PartBuilder(Director& director) : director_(director) {}

    /// The object whose `init` or `parts` is running, or null.
    Object* current_owner() const;
    /// Has the object's parts built at the next chance. It does nothing unless its class has the block.
    void request(Object& owner);
    /// Builds what is due. It is called after each statement that sends messages, and before each shot.
    void build_stale();
    /// When a scene starts: throws if a block still waits for a name.
    void require_all_built() const;
    /// Deletes what the object's block has made, for good.
    void dismiss(Object& owner);
    /// Deletes what `init` made that stands in scenes by itself but needs the object, which is being deleted.
    void remove_tied(Object& owner);
    void trace(Tracer& tracer) const;

    /// The name of the last "unknown name" error. A block waits for one that a slot's binding or value lacks.
    const Global* missing_name = nullptr;

private:
    friend class Parts;

    void note_stale(Object& owner);
    void build(Object& owner);
    void run_blocks(Object& owner);
    void remove_built(Parts& parts);

    Director& director_;
    std::map<std::uint64_t, Object*> owners_;  ///< By serial. They live on, as their parts may.
    std::map<std::uint64_t, Object*> stale_;
    Object* building_ = nullptr;
    std::vector<Object*> orphans_;  ///< What `remove_tied` has yet to delete, last first.
    bool is_removing_ = false;
    int depth_ = 0;                       ///< Of the blocks that run inside each other.
    std::uint64_t first_new_serial_ = 0;  ///< Of the objects that the running block has made.
};

}  // namespace oscar::inline director
