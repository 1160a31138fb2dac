#pragma once

#include <cstdint>
#include <functional>

#include "base/error.hpp"

namespace oscar {

class Tracked;

// A guest is a console that sends statements into a running film. What fails in its code is its own affair,
// and the film goes on.

/// Set while there may be guests.
inline thread_local std::function<void(std::uint64_t guest, const Error& error)> on_guest_error;

/// The last one that has sent a statement, or 0.
inline thread_local std::uint64_t latest_guest = 0;

/// Asked when the film's own work has failed. True if it has taken back something that a guest has done.
inline thread_local std::function<bool(const Error& error)> take_back_guests_work;

/// Does some of the film's own work, again and again until it no longer fails through a guest.
auto despite_guests(const auto& work) {
    while (true) {
        try {
            return work();
        } catch (const Error& error) {
            if (error.kind >= Error::Kind::interrupted || !take_back_guests_work ||
                !take_back_guests_work(error))
                throw;
        }
    }
}

/// An error if a guest's code is running, since the film would have to wait for that `deed`.
void forbid_to_guests(const char* deed);

// A guest can also act through a binding or a cue, and can turn those of the script to its own ends. So once
// a guest has spoken, whatever they do may be its doing.

/// The guest that may be behind the write that is under way, or 0.
std::uint64_t guest_behind_write();
/// For a slot that names a program or an output: an error if there is one.
void forbid_write_to_guests(const char* deed);
/// The same doubt about the last write to a slot.
bool may_be_from_guest(const Tracked& slot);

/// Tells the guest, if it is one and the error is not meant for the whole run. False otherwise.
inline bool blame_guest(std::uint64_t guest, const Error& error) {
    if (guest == 0 || !on_guest_error || error.kind == Error::Kind::interrupted) return false;
    on_guest_error(guest, error);
    return true;
}

}  // namespace oscar
